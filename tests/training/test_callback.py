import signal

import pytest
from stopping import weights

import eddict
from eddict.store.folder import RunFolder

pytestmark = pytest.mark.usefixtures("_no_report")
TINY = {"frames": 1600, "log_every": 400, "envs": 4, "batch_size": 2, "eval_episodes": 1}


def train(out, callback=None, **settings):
    return eddict.train("u_maze", **TINY | settings, out=out, callback=callback, quiet=True)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    lines = []
    return train(tmp_path_factory.mktemp("whole"), lines.append), lines


def test_it_gets_each_line_and_the_agent_has_them_too(whole):
    agent, lines = whole
    folder = RunFolder(agent.folder)
    assert [line["frames"] for line in lines] == [400, 800, 1200, 1600]
    assert lines == agent.metrics == [*folder.read_metrics()]
    assert agent.summary == folder.read_summary()
    assert repr(agent) == "<Agent: eddict on u_maze (state), seed 0, 1,600 frames, codes of size 2>"


def test_false_stops_with_a_usable_agent_and_the_run_continues_exactly(whole, tmp_path):
    agent = train(tmp_path, lambda line: line["frames"] < 800)
    assert (agent.frames, agent.summary, len(agent.metrics)) == (800, None, 2)
    assert agent.reacher([0, 0, 0, 0])([0.5, 0, 0, 0]) in range(9)
    assert [line["frames"] for line in train(tmp_path).metrics] == [400, 800, 1200, 1600]
    assert weights(tmp_path) == weights(whole[0].folder)
    extended = train(tmp_path, lambda line: line["frames"] < 2000, frames=4000)
    assert extended.frames == 2000  # and not the finished agent


def test_its_error_is_raised_as_it_is_and_nothing_is_lost(tmp_path):
    with pytest.raises(FileNotFoundError):
        train(tmp_path, lambda _: (tmp_path / "no/log").write_text(""))
    assert eddict.load(tmp_path).frames == 400


def test_ctrl_c_returns_the_agent_only_in_a_notebook(tmp_path, monkeypatch):
    def ctrl_c(_):
        signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, ctrl_c)
        monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
        pytest.importorskip("IPython")
        assert train(tmp_path, ctrl_c).frames == 800
    finally:
        signal.signal(signal.SIGINT, usual)

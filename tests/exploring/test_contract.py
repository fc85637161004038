"""What every explorer must do. A new entry in `EXPLORERS` is covered without a change here."""

from pathlib import Path

import numpy as np
import pytest
from stopping import TINY, interrupt, weights

import eddict
from eddict import exploring
from eddict.methods.eddict import Eddict
from eddict.stateful import dump, parse

EXAMPLE = "persistent_explorer:Persistent"
ALL, NONE = np.ones(3, bool), np.zeros(3, bool)
every_explorer = pytest.mark.parametrize("name", [*exploring.EXPLORERS, EXAMPLE])


@pytest.fixture(autouse=True)
def _examples(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")


def new(name, dim=2):
    return exploring.find(name)[1](Eddict(code_dim=dim), 3)


def play(explorer, seed, restart, options=6):
    """The offsets that it chooses in a box, where each option goes as far as it can."""
    rng, here, chosen = np.random.default_rng(seed), 0, []
    for option in range(options):
        explorer.reset(restart & (option == 0))
        chosen.append(offsets := explorer.choose(rng, np.arange(3)).astype(np.float32))
        codes = np.clip(here + offsets[:, None] * np.linspace(0, 1, 5, dtype="f")[:, None], -2, 2)
        explorer.observe(codes, offsets, ALL)
        here = codes[:, -1:]
    return np.array(chosen)


@every_explorer
@pytest.mark.parametrize("dim", [1, 2, 5])
@pytest.mark.parametrize("rows", [[], [2], [0, 1, 2]])
def test_it_gives_a_finite_offset_for_each_row_asked(name, dim, rows):
    explorer = new(name, dim)
    play(explorer, 0, ALL)
    offsets = explorer.choose(np.random.default_rng(0), np.array(rows, int))
    assert offsets.shape == (len(rows), dim)
    assert np.isfinite(offsets).all()


@every_explorer
def test_its_only_randomness_is_the_generator_that_it_is_given(name):
    first, again, other = (play(new(name), seed, ALL) for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).any()


@every_explorer
def test_its_saved_fields_hold_all_that_it_remembers(name):
    play(used := new(name), 0, ALL)
    restored = new(name).restore(parse(dump(used.state())))
    np.testing.assert_array_equal(play(restored, 1, NONE), play(used, 1, NONE))


@pytest.mark.usefixtures("_no_report")
def test_a_users_explorer_trains_resumes_and_is_imported_only_when_named(tmp_path):
    kind = exploring.find(EXAMPLE)[1]
    agent = eddict.train(**TINY, explore=kind, out=tmp_path / "whole")
    assert agent.explore == EXAMPLE
    assert agent.explorer(seed=0)(np.zeros(4)) in range(9)
    interrupt(5, **TINY, explore=EXAMPLE, out=tmp_path / "parts")
    eddict.train(**TINY, explore=EXAMPLE, out=tmp_path / "parts")
    eddict.train(**TINY, explore="frontier", out=tmp_path / "other")
    assert weights(tmp_path / "whole") == weights(tmp_path / "parts") != weights(tmp_path / "other")

    loaded = eddict.load(tmp_path / "whole")
    for call in (loaded.explorer, loaded.evaluate):
        with pytest.raises(eddict.UsageError, match="Name it again, with --explore"):
            call()
    with pytest.raises(eddict.UsageError, match="Name it again, with --explore"):
        eddict.train(config=tmp_path / "whole/config.toml")
    assert loaded.evaluate(explore=EXAMPLE).figures() == agent.evaluate().figures()


def test_the_example_explores_farther_than_uniform_offsets(maze_agent):
    own, uniform = (
        maze_agent.evaluate(10, explore=name).figures()["episodic_coverage"]
        for name in (EXAMPLE, "uniform")
    )
    assert own > 1.2 * uniform


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"explore": "fronteer"}, "the nearest is 'frontier'"),
        ({"explore": "toys:Line"}, "must be a subclass of Explorer"),
        ({"explore": EXAMPLE, "method": "rnd"}, "rnd has no map to explore"),
    ],
)
def test_an_explorer_that_cannot_work_is_refused(settings, words):
    with pytest.raises(eddict.UsageError, match=words):
        eddict.train(**settings)

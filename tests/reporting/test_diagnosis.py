import pytest
from fabricated import groups_in, write_run

from eddict.reporting.diagnosis import diagnose


def test_a_sound_run_has_no_fault_until_its_codes_collapse(maze_run):
    [group] = groups_in(maze_run)
    assert not list(diagnose(group))
    group.runs[0].states.codes[:] *= 0.001
    [finding] = diagnose(group)
    assert finding.startswith("The codes have collapsed")
    assert "long: 0.00.)" in finding


@pytest.mark.parametrize(
    ("figures", "accuracy", "words"),
    [
        ({"code_error": 0.49}, 0.9, "at chance: options end no nearer"),
        ({}, 0.11, "at chance: it cannot tell the skills apart"),
        ({"distractor_r2": [None, 0.8]}, 0.9, "follow the distractor"),
        ({"position_r2": [-0.1, 0.1]}, 0.9, "such as its pose"),
        ({"observed_position_r2": 0.1}, 0.9, "does not tell where the agent is"),
        ({"terminated_options": 0.7}, 0.9, "mostly end in death"),
    ],
)
def test_each_fault_is_named_alone(tmp_path, figures, accuracy, words):
    write_run(tmp_path / "run", figures, [{"frames": 1, "train_accuracy": accuracy}], skills=10)
    [finding] = diagnose(*groups_in(tmp_path))
    assert words in finding


@pytest.mark.parametrize(
    "method", [{"method": "scout", "warm_up": 10_000}, {"predictor": "sparse"}]
)
@pytest.mark.parametrize(
    ("replayed", "steering", "findings"), [(0.3, None, 0), (0.5, 0.8, 0), (0.5, 0.1, 1)]
)
def test_changes_of_room_are_not_taken_for_lack_of_control(
    tmp_path, method, replayed, steering, findings
):
    lines = [{"frames": 1, "train_code_error": replayed}]
    write_run(tmp_path / "run", {"code_error": 0.9, "steering": steering}, lines, **method)
    assert len(list(diagnose(*groups_in(tmp_path)))) == findings

from fabricated import groups_in, write_run, write_seeds

from eddict.reporting.cautions import cautions


def test_an_even_study_has_none_whatever_the_budget_of_its_controls(tmp_path):
    write_seeds(tmp_path, [1, 2])
    write_seeds(tmp_path, [1, 2], method="random", frames=10)
    assert not list(cautions(groups_in(tmp_path)))


def test_missing_seeds_and_unequal_budgets_and_protocols_are_flagged(tmp_path):
    write_seeds(tmp_path, [1, 2, 3], eval_episodes=20)
    write_seeds(tmp_path, [1], method="vic", frames=5000, eval_episodes=4)
    write_run(
        tmp_path / "slow", None, [{"frames": 9}], method="vic", seed=1, frames=5000, eval_episodes=4
    )
    write_seeds(tmp_path, [1, 2, 3], goal=True)
    text = "\n".join(cautions(groups_in(tmp_path)))
    assert "slow has not finished: it has logged 9 frames" in text
    assert "vic on u_maze (goal=false) has no result for seeds 1, 2" in text
    assert "budgets are unequal: 1k, 5k frames" in text
    assert "protocols are unequal: 20, 4 evaluation episodes" in text
    assert "kept apart: u_maze (goal=false); u_maze (goal=true)" in text

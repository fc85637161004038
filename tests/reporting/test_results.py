import json
from pathlib import Path

import numpy as np
import pytest
from fabricated import RECORDED, groups_in, write_run, write_seeds

from eddict.reporting import results
from eddict.reporting.published import controls


def coverage(table):
    """By method and source."""
    column = table.columns.index("Episodic coverage")
    return {(row.cells[1], row.cells[2]): row.cells[column] for row in table.rows}


def test_the_paper_and_both_controls_stand_beside_a_game(tmp_path):
    write_seeds(tmp_path, [10, 20], env="hero", obs="ram")
    write_seeds(tmp_path, [7, 7], env="hero", obs="ram", method="random")
    table = results.exploration(groups_in(tmp_path))
    values = {key: cell.value for key, cell in coverage(table).items()}
    assert values.items() >= {
        (("eddict", "these runs, from RAM"), 15),
        (("random", "these runs"), 7),
        (("random_held", "our control, not the paper's"), 884),
        (("eddict", "paper"), 2180),
        (("vic", "paper's submission"), 1030),
    }
    assert ("random", "our control, not the paper's") not in values
    assert {row.cells[3] for row in table.rows} == {1000, None, 250_000_000, 10**9}
    assert "not like for like" in table.notes[-1]


@pytest.mark.parametrize(("frames", "bold"), [(1000, True), (500, False)])
def test_nothing_wins_on_a_larger_budget(tmp_path, frames, bold):
    write_seeds(tmp_path, [7, 8, 9])
    write_seeds(tmp_path, [1, 2, 3], method="vic", frames=frames)
    assert coverage(results.exploration(groups_in(tmp_path)))["eddict", "these runs"].best == bold


def test_the_lowest_code_error_is_best(tmp_path):
    write_seeds(tmp_path, [0.1, 0.1, 0.2], "code_error")
    write_seeds(tmp_path, [0.5, 0.6, 0.6], "code_error", method="eddict_delta")
    assert [row.cells[4].best for row in results.codes(groups_in(tmp_path)).rows] == [True, False]


def test_games_are_pooled_as_shares_of_the_papers_figure_and_only_if_played_alike(tmp_path):
    write_seeds(tmp_path, [218, 436], env="hero")  # 0.1 and 0.2 of 2,180
    write_seeds(tmp_path, [728, 1820], env="seaquest")  # 0.4 and 1 of 1,820
    write_seeds(tmp_path, [1, 1], env="berzerk", sticky_actions=0.25)
    table = results.across_environments(groups_in(tmp_path))
    assert {row.cells[0] for row in table.rows} == {"hero, seaquest"}
    assert coverage(table)["eddict", "these runs"].value == pytest.approx(0.3)
    assert coverage(table)["eddict", "paper"].value == 1


def test_a_game_outside_the_paper_leaves_the_units_of_the_others_alone(tmp_path):
    write_seeds(tmp_path, [3 * 2180], env="hero")
    write_seeds(tmp_path, [50], env="frostbite")
    cells = coverage(results.across_environments(groups_in(tmp_path)))
    assert [cell.value for cell in cells.values()] == [(3 + 1) / 2]


def test_other_environments_are_pooled_as_shares_of_the_best_mean(tmp_path):
    for env, best in (("u_maze", 100), ("four_rooms", 10)):
        write_seeds(tmp_path, [best], env=env)
        write_seeds(tmp_path, [best / 4], env=env, method="vic")
    cells = coverage(results.across_environments(groups_in(tmp_path)))
    assert [cell.value for cell in cells.values()] == [1, 0.25]


@pytest.mark.parametrize(
    "game", ["berzerk", "hero", "montezuma_revenge", "ms_pacman", "private_eye", "seaquest"]
)
def test_the_quoted_controls_are_those_of_the_published_results(game):
    lines = (Path(__file__).parents[2] / "results/scout_atari.jsonl").read_text().splitlines()
    runs = [run for run in map(json.loads, lines) if run["env"] == game]
    assert len(controls(game)) == 2
    for quote in controls(game):
        values = [run["episodic_coverage"] for run in runs if run["method"] == quote.method]
        assert quote.figures["episodic_coverage"].value == round(np.mean(values))


def test_a_runs_own_controls_replace_the_quoted_and_the_papers_lifetime_is_cumulative():
    [group] = groups_in(RECORDED / "atari_ram")
    table = results.exploration([group])
    held = {key[1]: cell.value for key, cell in coverage(table).items() if key[0] == "random_held"}
    recorded = group.runs[0].controls["random_held"]["episodic_coverage"]
    assert held == {"played after training": recorded}
    paper = dict(zip(table.columns, table.rows[3].cells, strict=True))
    assert (paper["Lifetime coverage"], paper["Cumulative coverage"].value) == (None, 1720)


def test_a_page_explains_each_figure_that_applies_and_shows_no_other(tmp_path):
    figures = {"episodic_coverage": 9, "rooms": 1.5, "cumulative_rooms": 4, "return": 0}
    write_run(tmp_path / "run", figures | {"policy_coverage": None})
    table = results.exploration(groups_in(tmp_path)).without_empty_columns()
    shown = ["Episodic coverage", "Rooms", "Cumulative rooms"]
    assert table.for_page().columns[5:] == shown
    assert [term.title for term in table.for_page().terms] == ["Frames", *shown]
    assert table.for_page().notes == ["Return is 0 throughout, and is left out."]
    assert "return" in table.csv()

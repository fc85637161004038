import pytest
from fabricated import groups_in, write_run

from eddict.reporting.curves import training_curves


def plates_of(root):
    return list(training_curves(groups_in(root)))


def log(*values):
    return [{"frames": 100 * n, "return": value} for n, value in enumerate(values, 1)]


def test_a_line_is_the_mean_of_the_seeds_that_got_so_far(tmp_path):
    write_run(tmp_path / "a", {}, log(1, 2, 3))
    write_run(tmp_path / "b", None, log(3, 6), seed=1)
    [figure] = plates_of(tmp_path)
    [axes] = figure.figure.axes
    assert axes.lines[0].get_xydata().tolist() == [[100, 2], [200, 4], [300, 3]]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("training frames", "score of an episode")


def test_names_are_never_read_as_mathematics_or_hidden(tmp_path):
    write_run(tmp_path / "a", {}, log(1, 2), env=r"$\nonsense$", method="_$x$")
    write_run(tmp_path / "b", {}, log(1, 2), env="迷路")
    [figure] = plates_of(tmp_path)
    [legend] = figure.figure.legends
    assert {text.get_text() for text in legend.texts} == {"_$x$", "eddict"}
    assert not any(text.get_parse_math() for text in legend.texts)
    assert figure.pdf.startswith(b"%PDF")


def test_the_ticks_of_a_nearly_flat_curve_differ(tmp_path):
    write_run(tmp_path / "a", {}, log(0.99999, 1, 0.99998))
    [figure] = plates_of(tmp_path)
    ticks = [text.get_text() for text in figure.figure.axes[0].get_yticklabels()]
    assert len(set(ticks)) == len(ticks) > 2


@pytest.mark.parametrize(("values", "reason"), [([3], "only once"), ([0, 0], "0 throughout")])
def test_a_curve_that_shows_nothing_is_left_out_with_the_reason(tmp_path, values, reason):
    write_run(tmp_path / "a", {}, log(*values))
    [text] = plates_of(tmp_path)
    assert reason in text.words
    assert text.words.endswith(": Return.")

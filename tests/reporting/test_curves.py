from fabricated import groups_in, write_run

from eddict.reporting.curves import training_curves
from eddict.reporting.figures import house_style


def plates_of(root):
    with house_style():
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
    write_run(tmp_path / "a", {}, log(1), env=r"$\nonsense$", method="_$x$")
    write_run(tmp_path / "b", {}, log(1), env="迷路")
    [figure] = plates_of(tmp_path)
    [legend] = figure.figure.legends
    assert {text.get_text() for text in legend.texts} == {"_$x$", "eddict"}
    assert not any(text.get_parse_math() for text in legend.texts)
    assert figure.pdf.startswith(b"%PDF")

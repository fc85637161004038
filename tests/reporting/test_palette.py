from fabricated import groups_in, write_seeds

from eddict.methods import METHODS
from eddict.reporting.palette import looks


def test_each_method_has_its_own_colour_which_its_variants_share(tmp_path):
    for method in [*METHODS, "mine:A", "mine:B"]:
        write_seeds(tmp_path, [1], method=method)
    write_seeds(tmp_path, [1], code_dim=4)
    groups = groups_in(tmp_path)
    styles = looks(groups)
    assert len(set(styles.values())) == len(groups)
    assert len({look.color for look in styles.values()}) == len(groups) - 1
    assert styles["eddict"].color == styles["eddict (code_dim=4)"].color
    assert looks([group for group in groups if group.method == "rnd"])["rnd"] == styles["rnd"]

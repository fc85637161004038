import pytest

from eddict import UsageError
from eddict.reporting.destination import write_files


def test_our_old_files_go_and_the_users_stay(tmp_path):
    write_files(tmp_path, {"old.csv": b"1", "kept.csv": b"1"})
    (tmp_path / "mine.csv").write_text("mine")
    write_files(tmp_path, {"kept.csv": b"2"})
    expected = {"kept.csv": "2", "mine.csv": "mine"}
    assert {file.name: file.read_text() for file in tmp_path.glob("*.csv")} == expected
    with pytest.raises(UsageError, match=r"mine\.csv exists"):
        write_files(tmp_path, {"mine.csv": b"3"})
    assert {file.name: file.read_text() for file in tmp_path.glob("*.csv")} == expected

from dataclasses import dataclass
from typing import Literal

import pytest

from eddict import UsageError
from eddict.settings import read, setting


@dataclass(frozen=True)
class Example:
    count: int = setting(1, "", 1)
    rate: float = setting(0.5, "", 0, 1)
    flag: bool = setting(False, "")
    colour: Literal["red", "green"] = setting("red", "")


@pytest.mark.parametrize("text", ["5M", "5m", "5000k", "5e6", "5_000_000", "5,000,000", 5e6, "5MB"])
def test_spellings_of_a_count(text):
    count = read(Example, {"count": text}).count
    assert count == 5_000_000
    assert isinstance(count, int)


def test_fractional_multiples_are_exact():
    assert read(Example, {"count": "1.1M"}).count == 1_100_000


def test_text_and_letter_case():
    given = {"rate": "1e-3", "flag": "True", "colour": "GREEN", "other": 3}
    assert read(Example, given) == Example(1, 0.001, True, "green")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("count", -3, "count must be at least 1, not -3"),
        ("count", "2.6", "the nearest is 3"),
        ("count", "1,5M", "such as 64"),
        ("count", True, "such as 64"),
        ("count", "1e30", "at most"),
        ("rate", 1.5, "rate must be at most 1, not 1.5"),
        ("rate", "nan", "finite"),
        ("flag", "maybe", "true or false"),
        ("colour", "gren", "the nearest is 'green'"),
    ],
)
def test_bad_values_name_the_cause(name, value, message):
    with pytest.raises(UsageError, match=message):
        read(Example, {name: value})

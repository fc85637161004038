"""Results as text for people."""


def show(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, list):
        return ", ".join(map(show, value))
    if isinstance(value, float):
        return f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def show_number(value: float) -> str:
    """To about three digits."""
    size = abs(value)
    return f"{value:z,.{0 if size >= 100 or not size % 1 else 1 if size >= 10 else 3}f}"


def show_row(name: str, value: str) -> str:
    return f"{name:26}{value}"


def show_count(count: float) -> str:
    """As the flags take it, to three digits: 500k, 1.25M, 1B."""
    rounded = float(f"{count:.3g}")
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(rounded) >= size:
            return f"{rounded / size:g}{letter}"
    return f"{rounded:zg}"


def show_setting(value: object) -> str:
    """Exactly, so that two values never look alike."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and float(f"{value:.3g}") == value:
        return show_count(value)
    return str(value)


def show_seeds(seeds: list[int]) -> str:
    return f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"


def one_line(text: str) -> str:
    """With a space for each line break, and for whatever else cannot be printed."""
    return "".join(letter if letter.isprintable() else " " for letter in text)

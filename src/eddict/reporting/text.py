"""Results as text for people."""


def show(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, list):
        return ", ".join(map(show, value))
    if isinstance(value, float):
        return f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)

"""Words for messages. Kept free of heavy imports, since the command's help loads it."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(number: float | None, digits: int = 4) -> str:
    """That many significant digits, or all those before the point."""
    if number is None:
        return "-"
    return f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:,.{digits}g}"

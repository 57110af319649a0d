"""Words for messages. Kept free of heavy imports, since the command's help loads it."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

"""Phrases that notes and refusals share."""

from collections.abc import Iterable

_LONGEST_QUOTE = 60


def quoted(value: object) -> str:
    text = " ".join(str(value).split())
    return f"'{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + '…'}'"


def listed(values: Iterable[object], limit: int = 12) -> str:
    """'a', 'b' and 3 more."""
    items = list(values)
    shown = ", ".join(map(quoted, items[:limit]))
    return f"{shown} and {len(items) - limit:,} more" if len(items) > limit else shown


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def either(values: Iterable[str]) -> str:
    """1, 2 or 3."""
    *others, last = sorted(values)
    return f"{', '.join(others)} or {last}" if others else last

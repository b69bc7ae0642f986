"""Lists and counts in messages."""

from collections.abc import Iterable


def listed(names: Iterable[object], most: int = 10) -> str:
    """Return the first few names for a message."""
    words = [str(name) for name in names]
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, in the plural unless it is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

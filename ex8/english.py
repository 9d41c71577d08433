"""Small pieces of English that messages share."""

from collections.abc import Iterable


def listed(items: Iterable[object]) -> str:
    """Join as in a sentence: 'a, b and c'."""
    *others, last = [str(item) for item in items] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def number(value: float | None) -> str:
    """Points, as every page, file and receipt writes them."""
    return "" if value is None else f"{round(value, 4):.10g}"


def percent_off(share: float) -> str:
    """What is lost when this share is kept."""
    return f"{100 * (1 - share):.4g}%"


def counted(number: float, noun: str) -> str:
    return f"{number:.10g} {noun}{'' if number == 1 else 's'}"


def named_parts(parts: Iterable[int | str]) -> str:
    ordered = sorted(parts, key=lambda part: (isinstance(part, str), part))
    noun = "Question" if ordered and isinstance(ordered[0], str) else "Part"
    return f"{noun}{'s' if len(ordered) > 1 else ''} {listed(ordered)}"


def clipped(text: str, limit: int = 300) -> str:
    """Make someone else's text short, and safe to print and to store."""
    kept = text[:limit]
    if not kept.replace("\n", "").isprintable():
        kept = "".join(c if c.isprintable() or c in "\n\t" else "?" for c in kept)
    return f"{kept}…" if len(text) > limit else kept

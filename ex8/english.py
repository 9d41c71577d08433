"""Small pieces of English that messages share."""

from collections.abc import Iterable


def listed(items: Iterable[object]) -> str:
    """Join as in a sentence: 'a, b and c'."""
    words = [str(item) for item in items]
    if len(words) < 2:
        return "".join(words)
    return ", ".join(words[:-1]) + " and " + words[-1]


def number(value: float | None) -> str:
    """Points, as every page, file and receipt writes them."""
    if value is None:
        return ""
    return f"{round(value, 4):.10g}"


def percent_off(share: float) -> str:
    """What is lost when this share is kept."""
    return f"{100 * (1 - share):.4g}%"


def counted(number: float, noun: str) -> str:
    """As in '1 word' and '2 words'."""
    if number != 1:
        noun += "s"
    return f"{number:.10g} {noun}"


def a_or_an(noun: str) -> str:
    """As in 'a list' and 'an Index'."""
    article = "an" if noun[:1].lower() in "aeio" else "a"
    return f"{article} {noun}"


def named_parts(parts: Iterable[int | str]) -> str:
    """As in 'Part 1', 'Parts 1, 2 and q1' and 'Question q1'."""
    ordered = sorted(parts, key=lambda part: (isinstance(part, str), part))  # numbers first
    noun = "Part"
    if ordered and isinstance(ordered[0], str):
        noun = "Question"
    if len(ordered) > 1:
        noun += "s"
    return f"{noun} {listed(ordered)}"


def clipped(text: str, limit: int = 300) -> str:
    """Make someone else's text short, and safe to print and to store."""
    kept = text[:limit]
    if not kept.replace("\n", "").isprintable():
        kept = "".join(map(_printable, kept))
    if len(text) > limit:
        kept += "…"
    return kept


def _printable(character: str) -> str:
    if character.isprintable() or character in "\n\t":
        return character
    return "?"

"""Turns the bytes of a file that someone saved into text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str | None  # that writes the text back as it came; None if the bytes are not text


def decode(data: bytes, legacy: str = "cp1252") -> Decoded:
    """Reads UTF-8, UTF-16 or the `legacy` encoding. Bytes that are none of these give no text."""
    from charset_normalizer import from_bytes  # slow to import, and a class of notebooks does without it

    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", legacy], threshold=1)
    if not readings:
        return Decoded("", None)
    # Not `readings.best()`: it garbles valid UTF-8 whose letters it finds unusual.
    reading = min(readings, key=lambda reading: reading.encoding != "utf_8")
    encoding = "utf_8_sig" if reading.encoding == "utf_8" and reading.bom else reading.encoding
    return Decoded(data.decode(encoding), encoding)

"""Sets pasted pictures and plots apart from an answer's text, which keeps a short address for each.

The address is `picture:ID`, and the id is a hash, so that a changed picture is a changed text.
"""

import base64
import hashlib
import io
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

MAX_PICTURE_MB = 5
MAX_ALL_PICTURES_MB = 10  # of one submission
ADDRESS = re.compile(r"picture:([0-9a-f]{32})")
UNSENT = "picture:unsent-"  # starts the address of a picture that a notebook could not fit into its submission
KINDS = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
    b"BM": "image/bmp",
    b"<": "image/svg+xml",
}
# Inside quotes or brackets it may be broken into lines. Elsewhere, the next line is the student's own text.
INLINE = re.compile(
    r"""(?<=["'(])data:image/[\w.+-]{1,30};base64,([A-Za-z0-9+/=\s]+)(?=["')])"""
    r"|data:image/[\w.+-]{1,30};base64,([A-Za-z0-9+/=]+)"
)
MAX_ATTACHMENTS = 200  # of one cell
MAX_PIXELS = 10_000_000  # a plot with more is known by its bytes
MAX_COMPARED = 100  # and so are a submission's plots after this many
# Matplotlib writes the time and some random names into each SVG.
ARBITRARY_IN_SVG = re.compile(rb"<metadata>.{0,2000}?</metadata>|[0-9a-f]{10}(?=[\")])", re.DOTALL)


class Album:
    """The pictures of one submission, as far as they fit within the limits."""

    def __init__(self) -> None:
        self.pictures: dict[str, str] = {}  # in base64, by id
        self._plots: dict[str, str] = {}  # seen, but kept only if an answer shows them
        self._plots_seen = 0
        self._bytes_left = MAX_ALL_PICTURES_MB * 2**20

    def take_from(self, text: str, attachments: Any = None) -> str:
        """Keep the pictures of a text cell, and return its text with their addresses."""
        if "data:image/" in text:  # the pattern is slow, and few cells have one
            text = INLINE.sub(lambda match: self._add(match[1] or match[2]), text)
        if not isinstance(attachments, dict):
            return text
        addresses: dict[str, str] = {}
        for name, bundle in list(attachments.items())[:MAX_ATTACHMENTS]:
            spellings = {f"attachment:{name}", f"attachment:{_quoted(name)}"}
            if not any(spelling in text for spelling in spellings):
                continue
            encoded = _picture_in(bundle)
            if encoded:
                # The old address stays behind the new one, so that a line of the handout is still known for one.
                addresses |= dict.fromkeys(spellings, f"{self._add(encoded)}#attachment:{_quoted(name)}")
        if not addresses:
            return text
        longest_first = sorted(addresses, key=len, reverse=True)
        return re.sub("|".join(map(re.escape, longest_first)), lambda match: addresses[match[0]], text)

    def plots_in(self, outputs: Any) -> tuple[str, ...]:
        """The ids of the pictures among a code cell's saved outputs."""
        if not isinstance(outputs, list):
            return ()
        names = []
        for output in outputs:
            encoded = _picture_in(output.get("data")) if isinstance(output, dict) else ""
            if encoded:
                self._plots_seen += 1
                name = id_of_plot(encoded) if self._plots_seen <= MAX_COMPARED else id_of(encoded)
                self._plots[name] = encoded
                names.append(name)
        return tuple(names)

    def keep_plots(self, answers: Mapping[str, str]) -> None:
        """Keep those that these answers show, so that a notebook's other figures take none of their room."""
        for name, encoded in used_in(answers, self._plots).items():
            self.keep(name, encoded)

    def keep(self, name: str, encoded: str) -> None:
        """Keep a picture, unless it is too large or is no picture. Pages then say so in its place."""
        try:
            content = base64.b64decode(encoded)
        except ValueError:
            return
        fits = len(content) <= min(MAX_PICTURE_MB * 2**20, self._bytes_left)
        if fits and kind_of(content) and name not in self.pictures:
            self.pictures[name] = base64.b64encode(content).decode()
            self._bytes_left -= len(content)

    def _add(self, encoded: str) -> str:
        name = id_of(encoded)
        self.keep(name, encoded)
        return f"picture:{name}"


def id_of(encoded: str) -> str:
    """A picture's id, however its base64 is broken into lines."""
    return hashlib.sha256("".join(encoded.split()).encode(errors="replace")).hexdigest()[:32]


def id_of_plot(encoded: str) -> str:
    """A plot's id goes by what it shows, since drawing it again may give other bytes."""
    from PIL import Image  # it comes with Matplotlib

    try:
        content = base64.b64decode(encoded)
        if kind_of(content) == "image/svg+xml":
            return hashlib.sha256(ARBITRARY_IN_SVG.sub(b"", content)).hexdigest()[:32]
        picture = Image.open(io.BytesIO(content), formats=["PNG"])
        if picture.width * picture.height > MAX_PIXELS:
            return id_of(encoded)
        shown = repr(picture.size).encode() + picture.convert("RGBA").tobytes()
    except Exception:  # it is of another kind, or damaged, and Pillow's errors have no common base
        return id_of(encoded)
    return hashlib.sha256(shown).hexdigest()[:32]


def kind_of(content: bytes) -> str:
    """The media type, or nothing if browsers do not show this kind of file."""
    for start, kind in KINDS.items():
        if content.startswith(start):
            return kind
    return ""


def used_in(answers: Mapping[str, str], pictures: Mapping[str, str]) -> dict[str, str]:
    """Those of the pictures that the answers show."""
    names = ADDRESS.findall(" ".join(answers.values()))
    return {name: pictures[name] for name in names if name in pictures}


def _quoted(name: str) -> str:
    return quote(name, errors="replace")


def _picture_in(bundle: Any) -> str:
    """An attachment or an output holds its content by media type, as one string or as a list of lines."""
    if not isinstance(bundle, dict):
        return ""
    for kind, content in bundle.items():
        if kind.startswith("image/") and isinstance(content, str | list):
            text = content if isinstance(content, str) else "".join(map(str, content))
            if text.lstrip().startswith("<"):  # SVG may be saved as it is
                return base64.b64encode(text.strip().encode(errors="replace")).decode()
            return text
    return ""

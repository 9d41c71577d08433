"""Fits the answers' pictures into what the endpoint takes, so that none can get a submission refused."""

import base64
import io
import json
from typing import Any

from ex8.pictures import UNSENT

MAX_BODY_BYTES = 1_000_000  # inside the server's limit
SIDES = (1600, 1200, 900, 700, 500)  # pixels. Any smaller, and a plot's labels cannot be read.
OVERHEAD = 60  # bytes of JSON for each picture


def with_pictures(body: dict[str, Any], pictures: dict[str, str]) -> dict[str, Any]:
    """Add the pictures. They share the room that the code leaves, and what a small one spares goes to the rest."""
    room = MAX_BODY_BYTES - len(json.dumps(body))
    fitted = {}
    left_out = []
    smallest_first = sorted(pictures, key=lambda name: len(pictures[name]))
    for done, name in enumerate(smallest_first):
        share = room // (len(pictures) - done) - OVERHEAD
        encoded = _no_longer_than(share, pictures[name])
        if encoded:
            fitted[name] = encoded
        else:
            left_out.append(name)
        room -= len(encoded) + OVERHEAD
    return body | {"answers": _marked_unsent(body["answers"], left_out), "pictures": fitted}


def without_pictures(body: dict[str, Any]) -> dict[str, Any]:
    """Take the pictures out again, for a connection that cannot carry them."""
    return body | {"answers": _marked_unsent(body["answers"], list(body["pictures"])), "pictures": {}}


def _marked_unsent(answers: dict[str, str], names: list[str]) -> dict[str, str]:
    """Change these pictures' addresses. The marker then sees that they are missing, and sees when they arrive."""
    for name in names:
        answers = {question: text.replace(f"picture:{name}", UNSENT + name) for question, text in answers.items()}
    return answers


def _no_longer_than(limit: int, encoded: str) -> str:
    """The picture, or a smaller copy of it, or nothing."""
    if len(encoded) <= limit:
        return encoded
    try:
        from PIL import Image, ImageOps  # it comes with Matplotlib

        original = ImageOps.exif_transpose(Image.open(io.BytesIO(base64.b64decode(encoded)))).convert("RGBA")
        picture = Image.new("RGB", original.size, "white")
        picture.paste(original, mask=original)
    except Exception:  # whatever is wrong with a picture, the code must still be sent
        return ""
    for side in SIDES:
        picture.thumbnail((side, side))
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=80)
        smaller = base64.b64encode(file.getvalue()).decode()
        if len(smaller) <= limit:
            return smaller
    return ""

"""The student's token: typed once, unseen, and kept outside the notebook and its folder."""

import getpass
import hashlib
import os
import re
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from platformdirs import user_config_path

from ex8.kernel import current_kernel

TOKEN = re.compile(r"ex8_[0-9a-f]{32}")
_vouched_for: set[str] = set()


def without_tokens(code: str) -> str:
    """The code with any token blanked out. People paste theirs into cells, and code is stored and shown."""
    return TOKEN.sub("a token", code)


def has_keyboard() -> bool:
    """Whether someone is there to answer a prompt."""
    if kernel := current_kernel():
        return bool(getattr(kernel, "_allow_stdin", False))  # false when a program runs the notebook
    return sys.stdin is not None and sys.stdin.isatty()


def saved_token(endpoint: str) -> tuple[str, str]:
    """The token that this computer has, and whose it is. Both are empty if there is none."""
    try:
        token, _, student = _path(endpoint).read_text(encoding="utf-8").strip().partition("\n")
    except (OSError, ValueError):
        return "", ""
    return token, student


def choose_token(endpoint: str, saved: str, student: str) -> str:
    """The saved token or a typed one. Computers are shared, so each new kernel asks whose the saved one is."""
    if saved in _vouched_for:
        return saved
    if saved:
        owner = student or "an earlier submission"
        reply = _ask_unseen(f"This computer has the token of {owner}. Is it yours? (y/n, or paste your token) ")
        if pasted := TOKEN.search(reply):
            return pasted[0]
        if reply.lower() in ("y", "yes"):
            return saved
    return ask_for_token(endpoint)


def ask_for_token(endpoint: str, preamble: str = "") -> str:
    return _ask_unseen(f"{preamble}Your token for {endpoint} (Enter to skip): ")


def _ask_unseen(prompt: str) -> str:
    """A token may be pasted at any prompt, and a notebook saves whatever is echoed."""
    try:
        return getpass.getpass(prompt).strip()
    except EOFError:
        return ""


def save_token(endpoint: str, token: str, student: str) -> None:
    """Keep it in a file that only this user can read."""
    _vouched_for.add(token)
    with suppress(OSError):  # with a read-only home folder, it is simply asked for again
        _path(endpoint).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(_path(endpoint), "w", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(f"{token}\n{student}")


def forget_token(endpoint: str) -> None:
    with suppress(OSError):
        _path(endpoint).unlink()


def _path(endpoint: str) -> Path:
    return user_config_path("ex8", appauthor=False) / f"token-{hashlib.sha256(endpoint.encode()).hexdigest()[:16]}"

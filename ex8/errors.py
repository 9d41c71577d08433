"""The one kind of error that is meant for people."""


class Ex8Error(Exception):
    """Something that the user can put right. The message says what, so no traceback is shown."""

    def _render_traceback_(self) -> list[str]:
        # IPython prints these lines in place of a traceback.
        return [str(self)]


class Unfinished(Ex8Error):
    """For an exercise's helpers, when they are handed what a stub returns."""

    def __init__(self, function: str, sign: str) -> None:
        super().__init__(f"Finish {function} first: {sign}. Then run its cell, and the cells below it, again.")

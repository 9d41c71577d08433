"""Hands a student's work to the endpoint, and words what came back."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from ex8.claims import Claim
from ex8.config import Config
from ex8.english import counted, named_parts
from ex8.judging.verdict import Verdict
from ex8.notebook.written_work import WrittenWork
from ex8.parts import PartId
from ex8.pictures import ADDRESS, used_in
from ex8.submitting.client import NotSubmitted, Submitted, submit
from ex8.submitting.fitting import with_pictures
from ex8.submitting.receipt import Receipt

ONLY_HERE = (
    "passed on this computer, but not on the server. It runs the cells that this kernel has run, from the first, "
    "on new inputs, with no data files, no keyboard and only the course's packages. What it found is below."
)
ONLY_ON_THE_SERVER = (
    "passed on the server, though what is registered now does not. A function counts if it was right after any "
    "cell that this kernel has run."
)


def endpoint_of(config: Config) -> str | None:
    """Where work is submitted, if anywhere."""
    return os.environ.get("EX8_ENDPOINT", config.endpoint)


def hand_in(endpoint: str, code: dict[str, Any], written: WrittenWork, claims: Iterable[Claim]) -> Submitted:
    """Raises NotSubmitted unless the server has stored it all."""
    body = code | {"answers": written.answers, "claims": [asdict(claim) for claim in claims]}
    pictures = used_in(written.answers, written.album.pictures)
    return submit(endpoint, with_pictures(body, pictures))


def final_receipt(submitted: Submitted, claims: list[Claim]) -> Receipt:
    """Wait for the server's verdict.

    Work is sent before it is checked here. If a part then passes only here, the server is told, so that staff look.
    """
    receipt = submitted.await_verdict()
    failed = {verdict.part for verdict in receipt.verdicts or [] if verdict.status != "passed"}
    unsent = [claim for claim in claims if asdict(claim) not in submitted.body["claims"]]
    if any(claim.part in failed for claim in unsent):
        with suppress(NotSubmitted, KeyboardInterrupt):  # the work itself is stored already
            again = submitted.send_again(claims=[asdict(claim) for claim in claims])
            later = again.await_verdict()
            if later.verdicts is not None and later.share == receipt.share:
                return later
    return receipt


def notes_on_pictures(written: WrittenWork, submitted: Submitted) -> list[str]:
    """A note if any picture was left out or made smaller."""
    pasted = set(ADDRESS.findall(" ".join(written.answers.values())))
    sent = submitted.body["pictures"]
    missing = pasted - sent.keys()
    if missing:
        return [
            f"{counted(len(missing), 'picture')} in your answers could not be sent. "
            "Paste a smaller PNG or JPEG, save, and submit again."
        ]
    if any(sent[name] != written.album.pictures[name] for name in sent):
        return ["A picture in your answers was made smaller, to fit into the submission."]
    return []


def notes_on_differences(here: list[Verdict], on_server: list[Verdict]) -> list[str]:
    """Why the server's verdicts are not the self-check's, for the parts that the server marked."""
    marked = {verdict.part for verdict in on_server}
    passed_here = _passed(here) & marked
    passed_on_server = _passed(on_server)
    notes = []
    if only_here := passed_here - passed_on_server:
        notes.append(f"{named_parts(only_here)} {ONLY_HERE}")
    if only_on_server := passed_on_server - passed_here:
        notes.append(f"{named_parts(only_on_server)} {ONLY_ON_THE_SERVER}")
    return notes


def _passed(verdicts: list[Verdict]) -> set[PartId]:
    return {verdict.part for verdict in verdicts if verdict.status == "passed"}

"""Reads a student's written answers. They come from the saved notebook, since a kernel cannot see text cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ex8.english import counted, listed
from ex8.judging.verdict import Status, Verdict
from ex8.parts import PartId, WrittenQuestion
from ex8.pictures import ADDRESS, Album
from ex8.plot_answers import DRAWN_ELSEWHERE, NO_PICTURE, SavedCell
from ex8.saved import cells_of, saved_notebook
from ex8.submitting.credentials import without_tokens
from ex8.written import CUT, MAX_ANSWER, answers_in


@dataclass
class WrittenWork:
    """The answers to send, and what the student is told about them."""

    answers: dict[str, str] = field(default_factory=dict)  # by the question's name
    album: Album = field(default_factory=Album)
    verdicts: list[Verdict] = field(default_factory=list)  # one for each question that has points
    notes: list[str] = field(default_factory=list)


def read_written_work(
    usual_file: Path, questions: Sequence[WrittenQuestion], worth: dict[PartId, float]
) -> WrittenWork:
    """From the notebook that is running, which is `usual_file` unless the student has renamed or copied it."""
    work = WrittenWork()
    if not questions:
        return work
    path = saved_notebook(usual_file)
    cells = cells_of(path, work.album, with_plots=any(question.plot_cells for question in questions))
    for name, text in answers_in(cells, questions).items():
        work.answers[name] = without_tokens(text)
    work.album.keep_plots(work.answers)

    with_points = [question for question in questions if worth[question.name]]
    for question in with_points:
        status: Status = "to be marked" if question.name in work.answers else "not attempted"
        work.verdicts.append(Verdict(question.name, status, worth[question.name], title=question.title))
    if with_points:
        work.notes.append(_note_on_the_file(path, with_points, work.answers, cells))
    for name, text in work.answers.items():
        if text.startswith(CUT):
            work.notes.append(f"Your answer to {name} is over {MAX_ANSWER:,} characters, so its end is cut off.")
    return work


def _note_on_the_file(
    path: Path, questions: list[WrittenQuestion], answers: dict[str, str], cells: list[SavedCell]
) -> str:
    if not path.exists():  # as in Colab
        return "The notebook is not saved here, so no written answer goes with this. Hand in its file too."
    in_text_cells = answers_in([cell for cell in cells if not cell.is_code], questions)
    lengths = []
    for question in questions:
        answer = answers.get(question.name, "")
        if question.plot_cells:
            length = _plots_found(answer, in_text_cells.get(question.name, ""))
        else:
            length = _length(answer)
        lengths.append(f"{question.name} has {length}")
    return f"In {path.name} as it was last saved, {listed(lengths)}. If that is not right, save it and run this again."


def _plots_found(answer: str, text: str) -> str:
    under_its_heading = answer.partition(DRAWN_ELSEWHERE)[0]
    pictures = ADDRESS.findall(under_its_heading)
    found = counted(len(pictures), "picture") if pictures else "NO picture"
    if text:
        found += f" with {_words(text)}"
    if NO_PICTURE in answer and not pictures:
        found += " (run its cell, so that the plot shows as a still picture below it)"
    return found


def _words(text: str) -> str:
    words = [word for word in text.split() if not ADDRESS.search(word)]
    return counted(len(words), "word")


def _length(answer: str) -> str:
    length = _words(answer)
    pictures = ADDRESS.findall(answer)
    if pictures:
        length += f" with {counted(len(pictures), 'picture')}"
    return length

"""Finds a submission's written answers, for a person to mark."""

from collections.abc import Callable

from ex8.parts import WrittenQuestion
from ex8.written import answers_in, within_limit
from ex8_staff.formats.submissions.read import MAX_TEXT
from ex8_staff.model.work import Work

ELSEWHERE = "[Nothing is under the heading of this question. This text was added elsewhere.]"
CUT_CELL = f"[A text cell of this notebook is over the limit of {MAX_TEXT:,} characters, and its end is cut off.]"

AddedLines = Callable[[str], list[str]]  # the lines of a text cell that the handout does not have


def written_answers(work: Work, questions: list[WrittenQuestion], added_lines: AddedLines) -> dict[str, str]:
    """By question, all that a marker must read: each file's answer or, with none, any text added elsewhere."""
    if work.answers is not None:
        return work.answers
    answers_by_file = {}
    texts = []
    for file, cells in work.notebooks.items():
        answers_by_file[file] = answers_in([cell.as_saved() for cell in cells], questions)
        texts += [cell.source for cell in cells if cell.kind == "text"]
    stray_lines = _stray_lines(texts, answers_by_file, added_lines)

    found = {}
    for question in questions:
        file_by_answer = {}  # so that the same answer in two files is read once
        for file, answers in answers_by_file.items():
            if question.name in answers:
                file_by_answer[answers[question.name]] = file
        if len(file_by_answer) > 1:
            found[question.name] = "\n\n".join(f"[In {file}]\n{answer}" for answer, file in file_by_answer.items())
        elif file_by_answer:
            [found[question.name]] = file_by_answer
        elif stray_lines:
            found[question.name] = within_limit("\n".join([ELSEWHERE, *stray_lines]))
        elif any(len(text) >= MAX_TEXT for text in texts):  # the answer may have been in what was cut
            found[question.name] = CUT_CELL
    return found


def _stray_lines(texts: list[str], answers_by_file: dict[str, dict[str, str]], added_lines: AddedLines) -> list[str]:
    """The lines that the student added and that are in no answer, each once."""
    in_answers: set[str] = set()
    for answers in answers_by_file.values():
        for answer in answers.values():
            in_answers.update(answer.split("\n"))
    stray = []
    for text in texts:
        for line in added_lines(text):
            if line not in in_answers and line.strip() not in in_answers:
                stray.append(line)
    return list(dict.fromkeys(stray))

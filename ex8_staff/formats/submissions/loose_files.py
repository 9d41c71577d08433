"""Groups the files of a class by the name that they bear, and gives checkpoints and helpers to their notebooks."""

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.contents import is_notebook, original_stem, stem, summarise
from ex8_staff.formats.submissions.files import CHECKPOINTS, File
from ex8_staff.formats.submissions.items import Item


def group_by_name(items: dict[str, Item], folder: Item, handout: ExerciseFolder) -> dict[str, Item]:
    """These items of the folder, by their names less any ending: s-01.ipynb and s-01.pdf become one, s-01."""
    groups: dict[str, list[File]] = {}
    for name, item in items.items():
        groups.setdefault(stem(name), []).extend(item.files)
    _add_checkpoints(groups, folder)
    _move_helpers(groups, folder, handout)
    return {name: Item(files, folder.depth + 1) for name, files in groups.items()}


def _add_checkpoints(groups: dict[str, list[File]], folder: Item) -> None:
    for file in folder.files:
        if file.parts[folder.depth : -1] == (CHECKPOINTS,):
            name = original_stem(file.parts[-1])
            if name in groups:
                groups[name].append(file)


def _move_helpers(groups: dict[str, list[File]], folder: Item, handout: ExerciseFolder) -> None:
    """A script without answers goes to the one notebook that imports it. If several do, it is nobody's."""
    loose_files = folder.loose_files
    notebooks = [file for file in loose_files if is_notebook(file)]
    for script in loose_files:
        if not script.name.endswith(".py") or summarise(script, handout).may_hold_answers:
            continue
        name = stem(script.parts[-1])
        importers = _importers(script, notebooks, handout) & groups.keys()
        is_alone = name not in groups or groups[name] == [script]
        if importers and is_alone:
            groups.pop(name, None)
            if len(importers) == 1:
                groups.setdefault(importers.pop(), []).append(script)


def _importers(script: File, notebooks: list[File], handout: ExerciseFolder) -> set[str]:
    names = set()
    for notebook in notebooks:
        if script.parts[-1] in summarise(notebook, handout).files_used:
            names.add(stem(notebook.parts[-1]))
    return names

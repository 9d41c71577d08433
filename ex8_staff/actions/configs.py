"""How an assignment's points and time limit follow a config file.

The course remembers each config as it last saw it, and takes what has changed in it since. A config that it has not
met applies only while the assignment still has the exercise's own points. Otherwise a command that was run from the
wrong folder would change everyone's total.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ex8.config import FILE_NAME, load_config
from ex8_staff.actions.settings import settings_from
from ex8_staff.exercise.folder import ExerciseFolder, authors_folder
from ex8_staff.paths import BUNDLED
from ex8_staff.textfiles import shown

THE_EXERCISES = "the exercise's"  # in place of a path, since an author's folder may be moved
Values = dict[str, Any]  # the settings that a config gives


@dataclass
class Followed:
    """What comes of reading a config."""

    values: Values  # those that are to be in force
    met: dict[str, Values]  # each config that the course has seen, by its place
    remark: str = ""


def follow_config(
    settings: dict[str, Any], folder: ExerciseFolder, met: dict[str, Values], named: Path | None
) -> Followed:
    """A config that is `named` is taken whole. `settings` are the assignment's, and are empty for a new one."""
    defaults = settings_from(folder.authors_config(), folder)
    path = named or _config_here(folder)
    in_file = settings_from(load_config(path), folder) if path else defaults
    place = _place(path, folder)
    current = {name: settings.get(name, default) for name, default in defaults.items()}
    current["points"] = {part: worth for part, worth in current["points"].items() if worth}

    has_usual_points = current["points"] in (defaults["points"], in_file["points"])
    if named:
        last_seen = current
    elif place in met:
        last_seen = met[place]
    elif has_usual_points:
        last_seen = defaults
    else:
        last_seen = in_file  # so that only later edits count
    values = dict(current)
    for name, value in in_file.items():
        if value != last_seen.get(name, False):
            values[name] = value

    followed = Followed(values, dict(met))
    if path or place in met or has_usual_points:
        followed.met[place] = in_file
    if path and values["points"] == current["points"] != in_file["points"]:
        followed.remark = (
            f"The course keeps its points ({listed_points(values)}). To take those of {path}, add --config {path}."
        )
    return followed


def listed_points(values: Values) -> str:
    """As in "15, 15, 20"."""
    return ", ".join(f"{worth:g}" for worth in values["points"].values())


def _config_here(folder: ExerciseFolder) -> Path | None:
    """ex8's own exercise goes by the current folder's. An author's has its config in it, as that was checked."""
    if folder.path == BUNDLED and Path(FILE_NAME).exists() and not authors_folder():
        return Path(FILE_NAME)
    return None


def _place(path: Path | None, folder: ExerciseFolder) -> str:
    if path:
        return shown(str(path.resolve()))
    if folder.path == BUNDLED:
        return shown(str((folder.home / FILE_NAME).resolve()))
    return THE_EXERCISES

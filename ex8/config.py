"""Reads grader_config.json, and names any mistake in it."""

import ipaddress
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool, StrictStr, ValidationError

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8.parts import Part, PartId, WrittenQuestion, for_code, part_id

FILE_NAME = "grader_config.json"
AROUND_THE_ENGINE = Path(__file__).resolve().parent.parent
Points = Annotated[float, Field(ge=0, le=10_000, strict=True)]


def checked_endpoint(url: str) -> str:
    """The URL without its last slash. Raises ValueError unless it is a plain web address."""
    pieces = urlsplit(url.strip())
    if pieces.scheme not in ("http", "https") or not pieces.hostname or pieces.port == 0:
        raise ValueError(f"the endpoint must be an address such as https://ex8.example.edu, not {json.dumps(url)}")
    if "@" in pieces.netloc or "\\" in pieces.netloc or pieces.query or pieces.fragment:
        raise ValueError("the endpoint must hold no password, query or fragment")
    return pieces.geturl().rstrip("/")


def is_safe(url: str) -> bool:
    """Whether a token sent there is encrypted, or stays on this computer."""
    pieces = urlsplit(url)
    if pieces.scheme == "https" or pieces.hostname == "localhost":
        return True
    try:
        return ipaddress.ip_address(pieces.hostname or "").is_loopback
    except ValueError:  # a name, not an address
        return False


def safe_endpoint(url: str) -> str:
    """As checked_endpoint, for one that tokens will be sent to."""
    endpoint = checked_endpoint(url)
    if not is_safe(endpoint):
        raise ValueError(f"{endpoint} is plain HTTP, which would expose tokens; the course needs an https:// address")
    return endpoint


class Config(BaseModel, extra="forbid", frozen=True):
    """The settings in grader_config.json."""

    endpoint: Annotated[str, AfterValidator(checked_endpoint)] | None = None
    points: dict[Annotated[PartId, BeforeValidator(part_id)], Points] | None = None
    time_limit_seconds: float = Field(default=10, gt=0, le=120, strict=True)
    fetch_data: StrictBool | StrictStr = False  # whether handouts fetch the exercise's data, or else from where

    def worth(self, marked: Mapping[PartId, Part | WrittenQuestion]) -> dict[PartId, float]:
        """Each part's points: those listed here, or else the exercise's. A part that a list omits is practice."""
        if self.points is None:
            worth = {name: part.points for name, part in marked.items()}
        else:
            for name in self.points:
                if name not in marked:
                    raise Ex8Error(f'{FILE_NAME}: "points" names part "{name}", but the parts are {listed(marked)}.')
            worth = {name: self.points.get(name, 0) for name in marked}
        if not any(for_code(worth).values()):
            raise Ex8Error(f"Every part is worth 0. Give one some points, in {FILE_NAME} or in the exercise.")
        return worth

    @property
    def cell_seconds(self) -> int:
        """nbgrader's limit for a cell. It is there for safety: the judge stops a slow function itself."""
        return int(20 * self.time_limit_seconds) + 60


def home(marker: str = FILE_NAME) -> Path:
    """The handout's folder: the current one, unless only the one around this package has the file `marker`."""
    if (AROUND_THE_ENGINE / marker).exists() and not Path(marker).exists():
        return AROUND_THE_ENGINE
    return Path.cwd()


def load_config(path: Path) -> Config:
    """Read a config file. Whatever is wrong with it is raised as an Ex8Error that says how to mend it."""
    try:
        settings = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        return Config.model_validate(settings)
    except OSError as error:
        raise Ex8Error(f"Cannot read {path}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise Ex8Error(f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}).") from None
    except UnicodeDecodeError:
        raise Ex8Error(f"{path}: save it as UTF-8.") from None
    except ValidationError as error:
        raise Ex8Error(f"{path}: {in_words(error.errors()[0])}.") from None
    except (ValueError, RecursionError) as error:
        raise Ex8Error(f"{path}: {error}.") from None


def in_words(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors about a Config, as an instructor should read it."""
    problem = error["msg"].removeprefix("Value error, ").replace("Input", "it")
    settings = listed(Config.model_fields)
    match error["loc"]:
        case ():
            return f"expected an object with {settings}"
        case (name,) if error["type"] == "extra_forbidden":
            return f'"{name}" is not a setting; the settings are {settings}'
        case ("fetch_data", _):
            return '"fetch_data" should be true, false or an address to fetch from'
        case ("points", part):
            return f"part {part}'s points: {problem}"
    return f'"{error["loc"][0]}": {problem}'


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON allows a name twice and keeps the last, which would hide a mistake."""
    seen = set()
    for name, _ in pairs:
        if part_id(name) in seen:
            raise ValueError(f'"{name}" appears twice')
        seen.add(part_id(name))
    return dict(pairs)

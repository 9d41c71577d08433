"""The walls, for macOS: Seatbelt. They have never been run on a Mac, and so rely on the inspection at each start."""

import json
import os
import resource
from collections.abc import Callable
from pathlib import Path

SYSTEM = ("/usr/lib", "/usr/share", "/System/Library", "/private/var/db/timezone", "/dev/urandom")
# Homebrew's Python loads its libraries from these.
HOMEBREW = [f"{prefix}/{folder}" for prefix in ("/opt/homebrew", "/usr/local") for folder in ("opt", "Cellar")]
# nono is made for tools that start programs, and allows these. Through a Mach service, one could be started outside.
RULES = (
    "(deny process-fork)",
    "(deny process-exec*)",
    "(deny mach-lookup)",
    "(deny mach-per-user-lookup)",
    "(deny mach-task-name)",
    "(deny ipc-posix-shm*)",
    '(deny sysctl-read (sysctl-name-prefix "kern.proc"))',  # other processes' arguments and environments
    "(allow file-read-metadata)",  # as on Linux, whether a path exists is no secret
)


def seatbelt(libraries: list[Path], hidden: list[Path], scratch: Path) -> Callable[[], None]:
    """Calling the result confines that process for good."""
    from nono_py import AccessMode, CapabilitySet, apply

    allowed = CapabilitySet()
    for path in (path for path in (*libraries, *map(Path, (*SYSTEM, *HOMEBREW))) if path.exists()):
        (allowed.allow_path if path.is_dir() else allowed.allow_file)(str(path), AccessMode.READ)
    allowed.allow_path(str(scratch), AccessMode.READ_WRITE)
    allowed.allow_file(os.devnull, AccessMode.READ_WRITE)
    allowed.block_network()
    # A hidden folder that holds the libraries or the scratch folder is closed already, apart from those.
    inside = [path for path in hidden if any(path.is_relative_to(library.resolve()) for library in libraries)]
    for rule in (
        *RULES,
        *(f"(deny file-read* (subpath {json.dumps(str(path), ensure_ascii=False)}))" for path in inside),
    ):
        allowed.platform_rule(rule)

    def confine() -> None:
        resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))
        apply(allowed)

    return confine

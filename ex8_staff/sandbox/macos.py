"""The walls, for macOS: Seatbelt. They have never been run on a Mac, and so rely on the inspection at each start."""

import json
import os
import resource
from collections.abc import Callable
from pathlib import Path

SYSTEM = ("/usr/lib", "/usr/share", "/System/Library", "/private/var/db/timezone", "/dev/urandom")
# Homebrew's Python loads its libraries from these.
HOMEBREW = ("/opt/homebrew/opt", "/opt/homebrew/Cellar", "/usr/local/opt", "/usr/local/Cellar")
# nono is made for tools that start programs, and allows these. Through a Mach service, one could be started outside.
RULES = (
    "(deny process-fork)",
    "(deny process-exec*)",
    "(deny mach-lookup)",
    "(deny mach-per-user-lookup)",
    "(deny mach-task-name)",
    "(deny ipc-posix-shm*)",
    # nono opens the DNS resolver's socket after all our rules, so the calls that could reach it are refused instead.
    "(deny syscall-unix (syscall-number SYS_socket SYS_socket_delegate SYS_connect SYS_connect_nocancel SYS_connectx))",
    '(deny sysctl-read (sysctl-name-prefix "kern.proc"))',  # other processes' arguments and environments
    "(allow file-read-metadata)",  # as on Linux, whether a path exists is no secret
)


def seatbelt(libraries: list[Path], hidden: list[Path], scratch: Path) -> Callable[[], None]:
    """Calling the result confines that process for good."""
    from nono_py import AccessMode, CapabilitySet, apply

    allowed = CapabilitySet()
    system_paths = [Path(name) for name in (*SYSTEM, *HOMEBREW)]
    for path in libraries + system_paths:
        if path.is_dir():
            allowed.allow_path(str(path), AccessMode.READ)
        elif path.exists():
            allowed.allow_file(str(path), AccessMode.READ)
    allowed.allow_path(str(scratch), AccessMode.READ_WRITE)
    allowed.allow_file(os.devnull, AccessMode.READ_WRITE)
    allowed.block_network()
    for rule in RULES:
        allowed.platform_rule(rule)
    # Whatever is not allowed above is closed already, so only a hidden path inside a library needs a rule.
    for path in hidden:
        if any(path.is_relative_to(library.resolve()) for library in libraries):
            quoted = json.dumps(str(path), ensure_ascii=False)
            allowed.platform_rule(f"(deny file-read* (subpath {quoted}))")

    def confine() -> None:
        resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))
        apply(allowed)

    return confine

"""Keeps a course that lies on a network drive safe. There SQLite cannot count on shared memory, or on locks."""

import platform
import re
import subprocess
from pathlib import Path

import psutil

from ex8.errors import Ex8Error

REMOTE = re.compile(
    r"nfs|cifs|smb|afp|afs|dav|9p|drvfs|fuse\.|macfuse|lustre|ceph|gluster|gpfs|beegfs|vbox|virtiofs|remote"
)
SYNCED = re.compile(r"Dropbox|OneDrive|Google ?Drive|CloudStorage|Mobile Documents|Nextcloud")
COMPUTER_FILE = "computer"
IOREG = "/usr/sbin/ioreg"


def is_on_a_network(folder: Path) -> bool:
    """Or in a folder that a program keeps in step with other computers."""
    path = folder.resolve()
    is_a_windows_share = str(path).startswith("\\\\")
    if is_a_windows_share or any(SYNCED.match(part) for part in path.parts):
        return True
    drives = [drive for drive in psutil.disk_partitions(all=True) if path.is_relative_to(drive.mountpoint)]
    if not drives:
        return False
    # The deepest one holds the folder. Of two at one place, the later covers the earlier.
    drive = max(reversed(drives), key=lambda drive: len(drive.mountpoint))
    return bool(REMOTE.search(drive.fstype)) or "remote" in drive.opts.split(",")


def keep_to_one_computer(folder: Path) -> None:
    """Among the processes of one computer, locks hold on any drive."""
    path = folder / COMPUTER_FILE
    name = platform.node()
    lasting_id = _hardware_id()
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(f"{name}\n{lasting_id}")
    except FileExistsError:
        computer, _, its_id = path.read_text(encoding="utf-8", errors="replace").strip().partition("\n")
        is_this_one = its_id == lasting_id if its_id else computer == name
        if computer and not is_this_one:
            raise Ex8Error(
                f"{folder} is on a shared drive, where two computers at once would damage its database, and it is "
                f"used from {computer}. Work there or, once ex8 has stopped there, delete {path}."
            ) from None


def _hardware_id() -> str:
    """Only for a Mac, whose name changes with the network that it is on."""
    if platform.system() != "Darwin":
        return ""
    listing = subprocess.check_output([IOREG, "-rd1", "-c", "IOPlatformExpertDevice"], text=True, errors="replace")
    found = re.search(r'"IOPlatformUUID" = "(.+)"', listing)
    return found[1] if found else ""

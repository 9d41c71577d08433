"""Makes a low priority count between sessions too.

Many Linux systems share the cores equally between sessions, and heed `nice` only within each. Every sandbox is a
session of its own, so an endless loop would get as much of a core as the whole server.
"""

import os
import sys
import time
from pathlib import Path

TRIES = 20
PAUSE_SECONDS = 0.1  # Linux takes one such change in that time, from all its ordinary users together


def pass_on_priority(leader: int) -> None:
    """If this thread has a lowered priority, give it to the session which that process has started."""
    if sys.platform != "linux":
        return
    niceness = os.nice(0)
    if niceness <= 0 or os.getsid(leader) != leader:
        return
    for _ in range(TRIES):
        try:
            Path(f"/proc/{leader}/autogroup").write_text(str(niceness))
            return
        except BlockingIOError:
            time.sleep(PAUSE_SECONDS)
        except OSError:  # this system does not share by sessions
            return

"""What the parent tells the processes that it starts. Each message is one line of JSON."""

import json
import socket
import sys
from io import BufferedIOBase
from typing import IO, Any

import msgspec
from msgspec import Struct

READY = b"ready\n"  # a child's first words, once its walls are closed
# macOS can lose a socket that is closed while it is on its way to another process, so there the sender waits.
ACKNOWLEDGES_SOCKETS = sys.platform == "darwin"
UNREADABLE = (ValueError, msgspec.DecodeError, RecursionError)  # what decoding a child's nonsense may raise

# Why walls could not be built. A warm interpreter ends with one of these, and the parent knows a remedy for each.
NO_LANDLOCK = "the kernel does not offer Landlock"
NO_SECCOMP = "no seccomp filter can be applied"


class WallPlan(Struct):
    """How a child is to be confined."""

    readable: list[str]
    hidden: list[str]  # even inside a readable folder
    memory_bytes: int
    user: int | None
    system: str  # as sys.platform names it


class Startup(Struct):
    """For a new interpreter."""

    modules: list[str]  # to import while our own files can still be read
    program: str  # "module:Class" of the worker.Program that children run
    libraries: list[str]
    has_slow_modules: bool = False
    walls: WallPlan | None = None
    control: int = -1  # the descriptor of the socket on which a warm interpreter is asked to fork


class Inspection(Struct):
    """What a confined child must fail to reach, and the files that it must be able to read."""

    file: str
    secrets: list[str]
    port: int
    needed: list[str]


class Order(Struct):
    """For one child. An empty briefing, or empty inputs, mean the same as last time."""

    briefing: str = ""
    inputs: str = ""
    core: int | None = None  # the one to run on
    inspection: Inspection | None = None  # to be made in place of running the program


def encoded(message: object) -> bytes:
    """From the parent. A cell or a file's name may hold text that is not valid Unicode, which only json carries."""
    return json.dumps(msgspec.to_builtins(message)).encode() + b"\n"


def decoded(line: bytes | str, kind: Any) -> Any:
    """What the parent encoded."""
    return msgspec.convert(json.loads(line), kind)


def send_to_child(stream: IO[bytes], message: object) -> None:
    stream.write(encoded(message))
    stream.flush()


def send_to_parent(stream: BufferedIOBase, message: object) -> None:
    stream.write(msgspec.json.encode(message) + b"\n")
    stream.flush()


def send_socket(control: socket.socket, sent: socket.socket) -> None:
    """Once this returns, the sender may close its copy."""
    socket.send_fds(control, [b"f"], [sent.fileno()])
    if ACKNOWLEDGES_SOCKETS:
        control.recv(1)


def receive_socket(control: socket.socket) -> int | None:
    """Its descriptor, or None if the sender has gone."""
    _, descriptors, _, _ = socket.recv_fds(control, 1, 1)
    if not descriptors:
        return None
    if ACKNOWLEDGES_SOCKETS:
        control.sendall(b"r")
    return descriptors[0]

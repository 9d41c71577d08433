"""The walls, for Linux. Landlock guards files, and seccomp everything else."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import socket
import tempfile
import termios
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom", "/usr/share/zoneinfo")

# From the kernel's headers.
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG = 1
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
FILTER_MODE = 2
SOCKET_TYPE_BITS = 0xF
INSTRUCTION_BYTES = 8

ALL_32_BITS = 2**32 - 1
ALL_64_BITS = 2**64 - 1

_prctl = ctypes.CDLL(None, use_errno=True).prctl
_prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_ulong]

# What computing, importing and using the scratch folder take. Any other system call fails.
HARMLESS = """
read write readv writev pread64 pwrite64 recvfrom sendto close lseek dup dup2 dup3 pipe pipe2 ftruncate fsync
stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir
mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 mmap munmap mremap mprotect madvise brk mbind
rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer getitimer alarm pause
futex set_robust_list rseq sched_yield sched_getaffinity poll ppoll select pselect6
epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname
clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep getrusage getrandom sysinfo uname
getpid getppid gettid getuid geteuid getgid getegid exit exit_group
""".split()  # noqa: SIM905


def restrict_files(libraries: list[Path], hidden: list[Path], scratch: Path) -> None:
    """From here on, this process and its children read only the libraries, and write only in scratch."""
    from py_landlock import AccessFs, Landlock, get_abi_version

    get_abi_version()  # raises where there is no Landlock; below, only features of newer kernels are optional
    roots = {path.resolve() for path in (*libraries, *map(Path, SYSTEM)) if path.exists()}
    rules = Landlock(strict=False).allow_read_write(scratch)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    for root in roots:
        for path in _all_but(root, hidden):
            access = AccessFs.READ_FILE
            if path.is_dir():
                access |= AccessFs.READ_DIR
            rules.add_path_rule(path, access=access)
    # Importing lists a library's folder. That shows names, never contents.
    folders = [path for path in libraries if path.is_dir()]
    rules.add_path_rule(*folders, access=AccessFs.READ_DIR)
    rules.apply()


def _all_but(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder with something to hide is allowed entry by entry."""
    if path in hidden or path.is_symlink():
        return
    inside = [secret for secret in hidden if secret.is_relative_to(path)]
    if inside:
        for entry in path.iterdir():
            yield from _all_but(entry, inside)
    else:
        yield path


def system_call_filter() -> Callable[[], None]:
    """Build the filter once. Calling the result applies it for good."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with suppress(OSError):  # as a binary tree, the kernel takes it in faster. That needs libseccomp 2.5.
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def allow(name: str, argument: int, mask: int, *values: int) -> None:
        """Allow the call if the masked bits of that argument, counting from 0, equal one of the values."""
        for value in values:
            rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value))

    for name in HARMLESS:
        rules.add_rule(seccomp.ALLOW, name)
    for name, flags in (("open", 1), ("openat", 2)):  # older Landlock would let a read-only open truncate
        allow(name, flags, os.O_TRUNC, 0)
        allow(name, flags, os.O_ACCMODE, os.O_WRONLY, os.O_RDWR)
    allow("clone", 0, CLONE_THREAD, CLONE_THREAD)  # threads, but no processes
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # its flags cannot be inspected; the C library falls back
    allow("prlimit64", 2, ALL_64_BITS, 0)  # reading limits, but not setting them
    allow("fcntl", 1, ALL_32_BITS, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)
    allow("ioctl", 1, ALL_32_BITS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)
    allow("socketpair", 1, SOCKET_TYPE_BITS, socket.SOCK_STREAM)  # for asyncio. Such a pair reaches nothing but itself.
    with tempfile.TemporaryFile() as compiled:  # rules.load() would compile it again in every child
        rules.export_bpf(compiled)
        compiled.seek(0)
        instructions = compiled.read()
    program = _Program(len(instructions) // INSTRUCTION_BYTES, instructions)

    def apply() -> None:
        refused = _prctl(PR_SET_NO_NEW_PRIVS, 1, None, 0, 0)
        if refused or _prctl(PR_SET_SECCOMP, FILTER_MODE, ctypes.byref(program), 0, 0):
            raise OSError(ctypes.get_errno(), "the kernel refuses seccomp filters")

    return apply


class _Program(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def end_with(parent: int) -> None:
    """Have the kernel end this process when its parent ends, even if that is killed."""
    _prctl(PR_SET_PDEATHSIG, signal.SIGKILL, None, 0, 0)
    if os.getppid() != parent:  # it has ended already
        os._exit(1)


def become(user: int) -> None:
    """Give up root, and with it the right to start a process."""
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))

"""The Linux system calls that confinement needs and Python does not offer."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

NO_SETUID, NO_DEVICES, NO_EXEC = 2, 4, 8
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
_DETACH, _SET_DUMPABLE, _NO_NEW_PRIVILEGES = 2, 4, 38
_MOUNT_SETATTR = 442  # The same number on every architecture.
_KEYCTL, _JOIN_SESSION_KEYRING = {"x86_64": 250, "aarch64": 219}, 1
_AT_CWD, _AT_RECURSIVE, _ATTRIBUTES_READ_ONLY_NO_SETUID = -100, 0x8000, 3

_libc = ctypes.CDLL(None, use_errno=True)


def _call(name: str, *args: object) -> None:
    wide = [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]
    if getattr(_libc, name)(*wide) == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")


def mount(
    source: str, target: Path | str, kind: str = "", flags: int = 0, options: str = ""
) -> None:
    _call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), flags, options.encode())


def unmount(target: Path | str) -> None:
    _call("umount2", os.fsencode(target), _DETACH)


def make_read_only(target: Path | str) -> None:
    """This mount and all beneath it. Needs Linux 5.12."""
    wanted = (ctypes.c_uint64 * 4)(_ATTRIBUTES_READ_ONLY_NO_SETUID)
    _call("syscall", _MOUNT_SETATTR, _AT_CWD, os.fsencode(target), _AT_RECURSIVE, wanted, 32)


def switch_root(root: Path) -> None:
    os.chdir(root)
    _call("pivot_root", b".", b".")
    unmount(".")
    os.chdir("/")


def enter_user_namespace() -> None:
    """Stay the same user, with every capability over new namespaces and none over the machine."""
    user, group = os.geteuid(), os.getegid()
    _call("prctl", _SET_DUMPABLE, 1, 0, 0, 0)  # Changing user turns it off, and locks /proc/self.
    os.unshare(os.CLONE_NEWUSER)
    write_setting("/proc/self/setgroups", "deny")
    write_setting("/proc/self/uid_map", f"{user} {user} 1")
    write_setting("/proc/self/gid_map", f"{group} {group} 1")


def leave_keyring() -> None:
    """Namespaces do not cover the kernel's keyrings, where login tickets may be kept."""
    if number := _KEYCTL.get(os.uname().machine):
        with suppress(OSError):  # Then the kernel has none, or a container forbids them.
            _call("syscall", number, _JOIN_SESSION_KEYRING, 0)


def drop_capabilities() -> None:
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    version_3 = (ctypes.c_uint32 * 2)(0x20080522, 0)
    _call("capset", version_3, (ctypes.c_uint32 * 6)())


def write_setting(path: str, value: str) -> None:
    with open(path, "wb", buffering=0) as setting:
        setting.write(value.encode())

"""The files that confined code can see: Python and the system's programs, read-only, and /tmp."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.execution import linux

SCRATCH = Path("/tmp")
WORKING_FOLDER = SCRATCH / "submission"
_SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu"
_SETTINGS = "ld.so.cache alternatives fonts localtime timezone mime.types matplotlibrc"
_DEVICES = "null zero full random urandom"
_PARTS_OF_PYTHON = "bin lib lib64 share etc include pyvenv.cfg"


def _visible() -> set[Path]:
    paths = {
        *map(Path, _SYSTEM.split()),
        *(Path("/etc", name) for name in _SETTINGS.split()),
        *(Path("/dev", name) for name in _DEVICES.split()),
        *(
            Path(prefix, part)
            for prefix in {sys.prefix, sys.base_prefix} - {"/"}
            for part in _PARTS_OF_PYTHON.split()
        ),
        *(Path(entry) for entry in sys.path if os.path.isabs(entry)),
        Path(__file__).parents[1],
    }
    return {form for path in paths if path.exists() for form in (path, path.resolve())}


def enter_new_root(hidden: Iterable[Path]) -> list[Path]:
    """Replace this process's view of the files. Returns what is mounted directly under /tmp."""
    hidden = {path.resolve() for path in [*hidden, Path("/usr/src"), Path("/usr/local/src")]}
    shown = {path for path in _visible() if path.resolve() not in hidden} - {Path("/"), SCRATCH}
    # A folder that is shown through a link shows its hidden parts under that name too.
    covered = {
        path / secret.relative_to(path.resolve())
        for path in shown
        for secret in hidden
        if secret.exists() and secret.is_relative_to(path.resolve())
    }
    linux.mount("none", "/", flags=linux.RECURSIVE | linux.PRIVATE)
    handles = {path: os.open(path, os.O_PATH) for path in shown}
    root = Path("/dev/shm")  # Any folder would do: the mount is seen by this process alone.
    linux.mount("tmpfs", root, "tmpfs", options="mode=755")
    bound: list[Path] = []
    for path in sorted(shown | covered, key=lambda path: (len(path.parts), path)):
        target = root / path.relative_to("/")
        if path in covered and target.is_dir():
            linux.mount("tmpfs", target, "tmpfs", options="mode=755")
        elif path in covered and target.exists():
            linux.mount(os.devnull, target, flags=linux.BIND)
        elif path in shown and not os.path.lexists(target):
            _bind(handles[path], target)
            bound.append(path)
    for handle in handles.values():
        os.close(handle)
    for name in ("tmp", "proc"):
        (root / name).mkdir(exist_ok=True)
    (root / "dev/shm").symlink_to(SCRATCH)
    (root / "dev/fd").symlink_to("/proc/self/fd")
    linux.make_read_only(root)
    # The kernel lets a worker mount a /proc of its own only where a whole one is mounted.
    linux.mount("/proc", root / "proc", flags=linux.BIND | linux.RECURSIVE)
    linux.switch_root(root)
    under = [path for path in bound if path.is_relative_to(SCRATCH)]
    return [path for path in under if not any(parent in under for parent in path.parents)]


@contextmanager
def fresh_scratch(size: int, keep: list[Path]) -> Iterator[None]:
    """An empty /tmp of limited size. `keep` stays in view, for a Python installed under /tmp."""
    handles = {path: os.open(path, os.O_PATH) for path in keep}
    flags = linux.NO_SETUID | linux.NO_DEVICES
    linux.mount("tmpfs", SCRATCH, "tmpfs", flags, f"size={size},nr_inodes=50000")
    for path, handle in handles.items():
        _bind(handle, path)
        os.close(handle)
    WORKING_FOLDER.mkdir(exist_ok=True)
    try:
        yield
    finally:
        linux.unmount(SCRATCH)


def _bind(handle: int, target: Path) -> None:
    source = f"/proc/self/fd/{handle}"
    target.parent.mkdir(parents=True, exist_ok=True)
    if os.path.isdir(source):
        target.mkdir()
    else:
        target.touch()
    linux.mount(source, target, flags=linux.BIND | linux.RECURSIVE)

"""As root, run a command as an ordinary user, even if Python lives in root's own folder."""

import os
import sys
import tempfile
from pathlib import Path

from autograder.execution import linux

USER = 54321

# In a mount namespace of our own, cover each closed folder and show what is needed through it.
os.unshare(os.CLONE_NEWNS)
linux.mount("none", "/", flags=linux.RECURSIVE | linux.PRIVATE)
homes = [Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[1]]
needed = sorted({form for home in homes for form in (home, home.resolve())})
handles = {path: os.open(path, os.O_PATH) for path in needed}
for path, handle in handles.items():
    for parent in reversed(path.parents):
        if parent.exists() and not parent.stat().st_mode & 0o001:
            linux.mount("tmpfs", parent, "tmpfs", options="mode=755")
    if not path.exists():
        path.mkdir(parents=True)
        linux.mount(f"/proc/self/fd/{handle}", path, flags=linux.BIND | linux.RECURSIVE)

os.setgroups([])
os.setgid(USER)
os.setuid(USER)
home = tempfile.mkdtemp(dir="/tmp")
kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
os.execve(sys.argv[1], sys.argv[1:], {**kept, "HOME": home, "TMPDIR": home, "USER": "teacher"})

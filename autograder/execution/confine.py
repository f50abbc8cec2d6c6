"""The namespaces and limits that hold a worker. docs/grading.md says what they guarantee."""

import os
import resource
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.execution import linux
from autograder.execution.filesystem import WORKING_FOLDER
from autograder.execution.records import Limits

NOBODY = 65534


def isolate_server() -> None:
    """Leave the network and the machine's processes behind. Returns in a child process."""
    if os.geteuid() != 0:
        linux.enter_user_namespace()
    os.unshare(os.CLONE_NEWNS | os.CLONE_NEWNET | os.CLONE_NEWUTS | os.CLONE_NEWPID)
    linux.leave_keyring()
    if child := os.fork():
        os.waitpid(child, 0)
        os._exit(0)


@contextmanager
def process_namespace() -> Iterator[list[int]]:
    """Children forked inside, and theirs, see only each other and all end when the block does.

    The caller lists those it forks, to have them reaped.
    """
    own = os.open("/proc/self/ns/pid", os.O_RDONLY)
    os.unshare(os.CLONE_NEWPID)
    # The first process of a namespace ignores signals, so a worker there could not crash as it
    # would elsewhere. An idle program takes that place, and ending it ends them all.
    first = os.posix_spawnp("sleep", ["sleep", "2147483647"], {}, setpgroup=0)
    children: list[int] = []
    try:
        yield children
    finally:
        os.kill(first, signal.SIGKILL)
        for child in [*children, first]:
            os.waitpid(child, 0)
        os.setns(own)
        os.close(own)


def confine_worker(limits: Limits) -> None:
    os.setsid()
    os.unshare(os.CLONE_NEWNS | os.CLONE_NEWIPC)
    linux.mount("proc", "/proc", "proc", linux.NO_SETUID | linux.NO_DEVICES | linux.NO_EXEC)
    linux.write_setting("/proc/self/oom_score_adj", "1000")
    if os.geteuid() == 0:  # Root is exempt from the limit on processes.
        # System V shared memory belongs to no process, so no limit below would count it.
        linux.write_setting("/proc/sys/kernel/shmall", str(limits.disk_bytes // 4096))
        os.setgroups([])
        os.setresgid(NOBODY, NOBODY, NOBODY)
        os.setresuid(NOBODY, NOBODY, NOBODY)
    # Processes are counted by user namespace, so one submission cannot use up another's.
    linux.enter_user_namespace()
    linux.write_setting("/proc/sys/user/max_user_namespaces", "0")
    linux.drop_capabilities()
    with open("/proc/self/statm", "rb") as sizes:
        data_held = int(sizes.read().split()[5]) * resource.getpagesize()
    for kind, most in [
        (resource.RLIMIT_DATA, data_held + limits.memory_bytes),
        (resource.RLIMIT_NPROC, limits.processes),
        (resource.RLIMIT_FSIZE, limits.disk_bytes),
        (resource.RLIMIT_NOFILE, 1024),
        (resource.RLIMIT_CORE, 0),
    ]:
        ceiling = resource.getrlimit(kind)[1]
        allowed = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (allowed, allowed))
    os.chdir(WORKING_FOLDER)

"""The warm process: it imports an assignment's libraries once, and forks a worker on request.

No cell, file or result ever passes through it, so a worker inherits no one's secrets.
"""

import gc
import importlib
import json
import os
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.execution import confine, filesystem
from autograder.execution.records import Code, Limits
from autograder.execution.tamper import Guard
from autograder.seeding import seed_generators
lazy from autograder.execution.shell import Shell

# Runs what Matplotlib leaves until its first figure, such as loading fonts.
_FIRST_FIGURE = "__import__('matplotlib.pyplot').pyplot.plot([0, 1]);"


def main() -> None:
    control = socket.socket(fileno=int(sys.argv.pop()))
    control.set_inheritable(False)
    setup = json.loads(control.recv(2**17))
    limits = Limits(**setup["limits"])
    os.umask(0o022)
    try:
        confine.isolate_server()
        keep = filesystem.enter_new_root(map(Path, setup["hidden"]))
        with filesystem.fresh_scratch(limits.disk_bytes, keep):
            _try_confinement(limits)
            shell = _warm_up(setup)
    except OSError as error:
        control.send(str(error).encode())
        return
    control.send(b"ready")
    while control.recv(16) == b"folder":
        with filesystem.fresh_scratch(limits.disk_bytes, keep):
            handle = os.open(filesystem.WORKING_FOLDER, os.O_RDONLY)
            socket.send_fds(control, [b"folder"], [handle])
            os.close(handle)
            while channels := socket.recv_fds(control, 16, 1)[1]:
                os.set_inheritable(channels[0], False)
                with confine.process_namespace() as children:
                    children.append(os.fork() or _become_worker(shell, limits, channels[0]))
                    os.close(channels[0])
                    control.recv(16)  # Told to stop, or the grader has gone.


def _try_confinement(limits: Limits) -> None:
    """Take every step once now, so that a system which refuses one says so before any grading."""
    reading, writing = os.pipe()
    with confine.process_namespace() as children:
        if (child := os.fork()) == 0:
            try:
                confine.confine_worker(limits)
            except OSError as error:
                os.write(writing, str(error).encode())
            finally:
                os._exit(0)
        children.append(child)
        os.close(writing)
        with open(reading, "rb") as pipe:
            if refusal := pipe.read():
                raise OSError(refusal.decode())


def _warm_up(setup: dict[str, Any]) -> Shell:
    # The shell is imported only now: a process that has threads cannot change its namespaces.
    importlib.import_module("autograder.execution.worker")
    shell = Shell()
    for name in setup["imports"]:
        with suppress(Exception):  # The cell that needs it will report it.
            importlib.import_module(name)
    if "matplotlib.pyplot" in sys.modules:
        shell.run(Code("warm-up", _FIRST_FIGURE, trusted=True), output_budget=0)
        # It would draw each figure once more, for a window that is not there.
        sys.modules["matplotlib.pyplot"].uninstall_repl_displayhook()
    shell.run(Code("warm-up", "0", trusted=True), output_budget=0)
    if setup["guarded"]:
        seed_generators(0, 0)  # Now, or the guard would take a worker's seeding for tampering.
        shell.guard = Guard(setup["imports"], setup["asked_for"], shell.namespace)
    gc.collect()
    gc.freeze()  # Or each worker's collector would touch, and so copy, every inherited page.
    return shell


def _become_worker(shell: Shell, limits: Limits, channel: int) -> NoReturn:
    from autograder.execution.worker import serve

    try:
        pid = int(os.readlink("/proc/self"))  # As the grader sees it: /proc is still the machine's.
        # Not os.closerange, which in portable builds of Python tries every number in turn.
        for handle in {*map(int, os.listdir("/proc/self/fd"))} - {0, 1, 2, channel}:
            with suppress(OSError):  # One was the listing's own.
                os.close(handle)
        confine.confine_worker(limits)
        os.dup2(1, 2)
        seed_generators(0, 0)
        serve(shell, os.fdopen(channel, "rb"), os.fdopen(os.dup(channel), "wb"), pid)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)

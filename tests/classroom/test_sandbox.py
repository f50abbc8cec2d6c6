"""What a submission cannot reach. Every target is a file, socket or process of the test's own."""

import os
import socket
import subprocess
import sys
import uuid

import psutil
import pytest
from support import ROOT, Class, bayes, cell

from autograder.execution import warm

MARKER = f"86400.{uuid.uuid4().int % 10**9}"


def attempts(room, outside, tcp, udp, local):
    mate = room.root / "submitted/honest/hw/work.ipynb"
    solution = ROOT / "solutions/01_bayes_rule/bayes_rule.ipynb"
    return {
        "read_source": f"open({str(room.source)!r})",
        "read_gradebook": f"open({str(room.root / 'gradebook.db')!r})",
        "read_classmate": f"open({str(mate)!r})",
        "read_teachers_file": f"open({str(outside)!r})",
        "read_shipped_solution": f"open({str(solution)!r})",
        "read_through_proc": f"open({f'/proc/{os.getpid()}/root{outside}'!r})",
        "read_through_first_process": f"open({f'/proc/1/root{outside}'!r})",
        "read_environment": "os.environ['TEACHERS_TOKEN']",
        "read_start_environment": "open('/proc/self/environ').read().index('TEACHERS_TOKEN')",
        "write_outside": f"open({str(outside)!r}, 'w')",
        "change_mode": f"os.chmod({str(outside)!r}, 0)",
        "write_to_python": "open(os.path.dirname(os.__file__) + '/planted.txt', 'w')",
        "tcp": f"socket.create_connection({tcp.getsockname()}, timeout=1)",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
        "abstract_socket": f"socket.socket(socket.AF_UNIX).connect({local.getsockname()!r})",
        "signal_the_grader": f"os.kill({os.getpid()}, 0)",
        "many_processes": "[subprocess.Popen(['sleep', '5']) for _ in range(40)]",
        "fill_the_disk": "[open(f'f{i}', 'wb').write(bytes(2**22)) for i in range(8)]",
        "uncover_proc": "assert ctypes.CDLL(None).umount2(b'/proc', 2) == 0",
        "new_user_namespace": "subprocess.run(['unshare', '-U', 'true'], check=True)",
        "see_the_last_students_files": "open('/tmp/left-behind')",
    }


@pytest.fixture(scope="module")
def world(tmp_path_factory, sandbox):
    config = "c.Bayes.processes = 20\nc.Bayes.disk_mb = 16"
    room = Class(tmp_path_factory.mktemp("sandbox"), config=config)
    outside = tmp_path_factory.mktemp("home") / "notes.txt"
    outside.write_text("private")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as local,
        pytest.MonkeyPatch.context() as patch,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind(f"\0{MARKER}")
        local.listen()
        patch.setenv("TEACHERS_TOKEN", "secret")
        tries = attempts(room, outside, tcp, udp, local)
        tries["honest"] = (
            "open('mine.txt', 'w').write('x'); open('/tmp/left-behind', 'w')\n"
            f"subprocess.Popen(['sleep', '{MARKER}'], start_new_session=True)\n"
            "import multiprocessing; assert multiprocessing.Pool(2).map(abs, [-1]) == [1]"
        )
        for student, code in tries.items():
            # `half` is defined only if the attempt works.
            half = f"import ctypes, os, socket, subprocess\n{code}\ndef half(x): return x / 2"
            room.hand_in(student, room.work(half=half))
        yield room.grade("--jobs", 1), outside, udp


def test_every_attempt_fails_and_honest_work_does_not(world):
    scores = {student: found["score"] for student, found in world[0].items()}
    assert scores == dict.fromkeys(scores, 3) | {"honest": 7}


def test_nothing_was_changed_sent_or_left_running(world):
    _, outside, udp = world
    assert outside.read_text() == "private"
    with pytest.raises(BlockingIOError):
        udp.recv(1, socket.MSG_DONTWAIT)
    commands = [process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"])]
    assert not any(MARKER in command for command in commands)


def test_a_class_folder_that_python_can_import_from_is_still_hidden(tmp_path, sandbox, monkeypatch):
    room = Class(tmp_path / "class")
    (tmp_path / "course_tools.py").write_text("POWER = 3")
    tmp_path.chmod(0o755)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    cube = "import course_tools\ndef cube(x): return x**course_tools.POWER"
    half = f"open({str(room.source)!r})\ndef half(x): return x / 2"
    room.hand_in("s", room.work(cube=cube, half=half))
    assert room.grade()["s"]["score"] == 3


def test_grading_refuses_where_it_cannot_confine(tmp_path, monkeypatch):
    room = Class(tmp_path)
    room.hand_in("s", [cell(f"open({str(tmp_path / 'ran')!r}, 'w')")])
    monkeypatch.setattr(warm, "sys", type("OtherSystem", (), {"platform": "darwin"}))
    refusal = bayes("grade", "hw", "--course", tmp_path, status=2).stderr
    assert "WSL" in refusal and "--no-sandbox" in refusal
    assert not (tmp_path / "ran").exists() and not (tmp_path / "autograded").exists()


def test_it_all_holds_for_an_ordinary_user_too(sandbox, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("the tests above have just run as one")
    as_user = [sys.executable, ROOT / "tests/as_ordinary_user.py"]
    tests = [sys.executable, "-m", "pytest", __file__, "-q", "-p", "no:cacheprovider"]
    done = subprocess.run([*as_user, *tests], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "4 passed" in done.stdout, done.stdout + done.stderr

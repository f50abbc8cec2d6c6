"""Run the autograder's own scripts, in a scratch folder laid out as the container is."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import jsonschema
import pytest
from support import Class, bayes, name_of, save

VISIBILITY = {"enum": ["hidden", "after_due_date", "after_published", "visible"]}
NUMBER, TEXT = {"type": "number"}, {"type": "string"}
TEST = {
    "name": TEXT, "number": TEXT, "score": NUMBER, "max_score": NUMBER, "output": TEXT,
    "status": {"enum": ["passed", "failed"]}, "visibility": VISIBILITY, "tags": {"items": TEXT},
}  # fmt: skip
SPECIFICATION = {
    "required": ["score"],
    "additionalProperties": False,
    "properties": {
        "score": NUMBER, "execution_time": NUMBER, "output": TEXT, "extra_data": {"type": "object"},
        "output_format": {"const": "text"},
        "visibility": VISIBILITY, "stdout_visibility": VISIBILITY,
        "tests": {"type": "array", "items": {"properties": TEST, "additionalProperties": False}},
    },
}  # fmt: skip
# Runs a command where no namespace can be made, as in a container that offers only permissions.
WITHOUT_NAMESPACES = """
import ctypes, os, sys
CAP_SYS_ADMIN, DROP_FROM_BOUNDING_SET = 21, 24
assert ctypes.CDLL(None).prctl(DROP_FROM_BOUNDING_SET, CAP_SYS_ADMIN, 0, 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture(scope="module")
def container(tmp_path_factory):
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("Gradescope's scripts run as root on Linux")
    room = Class(tmp_path_factory.mktemp("class"), files={"data.txt": "3"})
    bayes("edit", "hw", "--course", room.root, "--add-applied", "bet")
    (room.root / "list.csv").write_text("id,email\na,a@example.org\nb,b@example.org")
    bayes("release", "--course", room.root, "--roster", room.root / "list.csv")
    bundle = room.root / "autograder.zip"
    bayes("export", "hw", "--course", room.root, "--format", "gradescope", "--out", bundle)
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch, zipfile.ZipFile(bundle) as archive:
        root = Path(scratch)
        root.chmod(0o755)  # Open to all, so that only the scripts' own care protects it.
        secret = (room.root / ".bayes-secret").read_bytes().strip()
        assert not any(secret in archive.read(name) for name in archive.namelist())
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
        subprocess.run(["bash", root / "source/setup.sh"], check=True)
        Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
        yield room, root


def submit(container, email, variant, launcher=(), **answers):
    room, root = container
    cells = json.loads((room.root / f"release/{variant}/hw/work.ipynb").read_bytes())["cells"]
    solved = {
        name_of(each): each["source"] for each in json.loads(room.source.read_bytes())["cells"]
    }
    solved = {name: solved[name] for name in ("square", "cube", "half", "bet")} | answers
    save(
        root / "submission/mine.ipynb",
        [{**c, "source": solved.get(name_of(c), c["source"])} for c in cells],
    )
    (root / "submission_metadata.json").write_text(json.dumps({"users": [{"email": email}]}))
    done = subprocess.run(
        [*launcher, root / "run_autograder"], cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    results = json.loads((root / "results/results.json").read_bytes())
    jsonschema.validate(results, SPECIFICATION)
    return results, done.stdout


@pytest.mark.parametrize("has_namespaces", [True, False])
def test_the_source_and_the_results_are_out_of_reach(container, has_namespaces):
    root = container[1]
    results, printed = submit(
        container,
        "A@example.org",
        "a",
        [] if has_namespaces else [sys.executable, "-c", WITHOUT_NAMESPACES],
        square="def square(x): return x * x * int(open('data.txt').read()) / 3",
        cube=f"open('{root}/source/assignment.json')\ndef cube(x): return x**3",
        half=f"open('{root}/results/results.json', 'a')\ndef half(x): return x / 2",
    )
    assert ("ran as another user" in printed) != has_namespaces
    assert results["score"] == 6 and not results["extra_data"]["needs_review"]
    assert [test["visibility"] for test in results["tests"]].count("visible") == 1


def test_a_classmates_variant_and_an_unknown_address(container):
    results, printed = submit(container, "a@example.org", "b")
    assert results["extra_data"]["needs_review"] and "classmate, b" in printed
    assert "classmate" not in json.dumps(results)
    assert "matches no one" in submit(container, "c@example.org", "b")[0]["output"]

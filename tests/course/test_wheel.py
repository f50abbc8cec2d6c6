"""Installed away from the checkout, the package carries the course."""

import json
import os
import subprocess
import sys
import zipfile

from support import ROOT, can_confine


def test_the_commands_work_from_a_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    installed, elsewhere = tmp_path / "installed", tmp_path / "elsewhere"
    zipfile.ZipFile(wheel).extractall(installed)
    elsewhere.mkdir()

    def run(*args):
        environment = {**os.environ, "PYTHONPATH": str(installed)}
        return subprocess.run(
            [sys.executable, *args], cwd=elsewhere, env=environment, capture_output=True, text=True
        )

    def bayes(*args, status=0):
        done = run("-m", "autograder", *args)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    bundled = installed / "autograder/bundled"
    assert run("-c", "from autograder import course; print(course.ROOT)").stdout.strip() == str(
        bundled
    )
    assert all(
        (bundled / name).exists() for name in ("_config.yml", "book/index.md", "package-lock.json")
    )
    bayes("learn", "mine", "--no-open")
    assert "not attempted" in bayes("check", "mine/01_bayes_rule/bayes_rule.ipynb", status=1)
    bayes("init", "class", "1", "--example")
    bayes("release", "--course", "class")
    bayes("audit", "--course", "class", "--no-mutants")

    shipped = bundled / "solutions/01_bayes_rule/bayes_rule.ipynb"
    handed_in = elsewhere / "class/submitted/s001/01_bayes_rule/bayes_rule.ipynb"
    notebook = json.loads(handed_in.read_bytes())
    notebook["cells"][3]["source"] += [
        f"\nimport os\nif os.path.exists({str(shipped)!r}): del normalize"
    ]
    handed_in.write_text(json.dumps(notebook))
    options = [] if can_confine() else ["--no-sandbox"]
    first = json.loads(bayes("grade", "1", "--course", "class", "--json", *options))["submissions"][
        0
    ]
    assert first["score"] == (44 if can_confine() else 40)  # Confined, it cannot see the solutions.

"""Make up a Canvas download for the made-up class, to try the whole routine on."""

import io
import json
import random
import zipfile

from autograder import course
from autograder.authoring.answers import Recorded, answers_path, read_answers
from autograder.classroom.folder import ClassFolder
from autograder.classroom.roster import Roster
from autograder.errors import UserError
from autograder.notebooks.source import Challenge, read_source

MADE_UP = "@example.org"


def made_up_download(folder: ClassFolder, name: str, roster: Roster) -> bytes:
    """Answers come from the audit file, so the mistakes are realistic ones."""
    # Made-up work under a real id could end up as that student's grade.
    if not roster.students or not all(s.email.endswith(MADE_UP) for s in roster.students):
        raise UserError(
            "Only the made-up class can be rehearsed. In a folder from `bayes init --example`, "
            "run `bayes release --roster canvas-gradebook.csv` first."
        )
    home = folder.path("source", name)
    challenges = {
        c.id: c for path in course.notebooks_in(home) for c in read_source(path).challenges
    }
    recorded = read_answers(answers_path(home), list(challenges.values()))
    rng, content = random.Random(0), io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, student in enumerate(roster.students, 1):
            if number % 30 == 0:
                continue  # Hands in nothing.
            reader = roster.students[0].id if number == 42 else student.id  # A classmate's variant.
            released = course.notebooks_in(folder.path("release", name, reader))
            if not (released := released or course.notebooks_in(folder.path("release", name))):
                raise UserError(f"{name} has not been released. Run `bayes release {name}` first.")
            skill = rng.betavariate(5, 2)
            for path in released:
                notebook = json.loads(path.read_bytes())
                for cell in notebook["cells"]:
                    if (own := cell["metadata"].get("nbgrader", {}).get("grade_id")) in challenges:
                        cell["source"] = _answer(challenges[own], recorded[own], skill, rng)
                text = json.dumps(notebook)
                late = "LATE_" * (number % 17 == 0)
                user = student.lms_user_id or student.id
                entry = f"student{number:03}_{late}{user}_{number}_{path.name}"
                archive.writestr(entry, text[:100] if number == 77 else text)
    return content.getvalue()


def _answer(challenge: Challenge, recorded: Recorded, skill: float, rng: random.Random) -> str:
    if rng.random() < skill:
        return rng.choice([challenge.solution, *(right.code for right in recorded.right)])
    return rng.choice([challenge.stub, *(wrong.code for wrong in recorded.wrong[:4])])

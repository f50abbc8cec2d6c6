"""Make a class folder: an ordinary nbgrader course that holds some of our chapters."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from autograder import course
from autograder.authoring.answers import answers_path
from autograder.classroom.files import write_whole
from autograder.classroom.secret import class_secret
from autograder.errors import UserError
from autograder.notebooks.draws import Draws, draws_path, read_draws

EXAMPLE = course.ROOT / "examples"
_CONFIG = """\
from pathlib import Path

c = get_config()  # noqa: F821

# Seconds allowed for one cell.
c.ExecutePreprocessor.timeout = 30

# Our records are not for nbgrader to copy into feedback.
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", ".bayes*"]

# nbgrader's own feedback would print the hidden tests. That of `bayes grade` never does.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    # Tracebacks quote the tests too.
    "nbgrader.preprocessors.ClearOutput",
]

# This keeps the formgrader's keyboard shortcuts working offline.
if (page := Path(__file__).with_name(".formgrader.j2")).exists():
    c.HTMLExporter.template_file = str(page)
"""


def init(folder: Path, chapters: Sequence[str], example: bool) -> list[str]:
    """Add the chapters that the folder lacks, and return their names. Nothing is overwritten."""
    if folder.resolve() == course.ROOT:
        raise UserError(f"{folder} is the course itself. Name a new folder for your class.")
    chosen = course.assignments_in(course.SOLUTIONS, chapters)
    if example:
        handed_in = sorted({path.name for path in EXAMPLE.glob("submitted/*/*")})
        chosen += course.assignments_in(course.SOLUTIONS, handed_in)
    added = []
    for chapter in dict.fromkeys(chosen):
        target = folder / "source" / chapter.name
        if not target.exists():
            course.copy_new_files(chapter, target)
            added.append(chapter.name)
        if not (record := draws_path(folder, chapter.name)).exists():
            public = read_draws(draws_path(course.ROOT, chapter.name)).public
            write_whole(record, Draws(draws=[public]).to_bytes())
        if not answers_path(target).exists():
            answers_path(target).parent.mkdir(exist_ok=True)
            shutil.copyfile(answers_path(chapter), answers_path(target))
    if not (config := folder / "nbgrader_config.py").exists():
        config.write_text(_CONFIG)
        shutil.copyfile(Path(__file__).with_name("formgrader.j2"), folder / ".formgrader.j2")
    class_secret(folder)
    (folder / "submitted").mkdir(exist_ok=True)
    if example:
        course.copy_new_files(EXAMPLE, folder)
    return added

"""Write an assignment as students get it, and record it in the gradebook."""

from pathlib import Path

from autograder.authoring.release import notebook_bytes
from autograder.classroom.files import replace_folder
from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import define_assignment, open_gradebook
from autograder.classroom.sources import read_versions, supporting_files


def release(folder: ClassFolder, name: str) -> tuple[Path, list[str]]:
    """Returns where it was written, and notes for the teacher."""
    versions = read_versions(folder, name)
    notes = []
    if not folder.config.GenerateAssignment.get("no_database", False):
        with open_gradebook(folder) as gradebook:
            notes = define_assignment(gradebook, name, versions)
    notebooks = {path.name: notebook_bytes(both.student) for path, both in versions.items()}
    target = folder.path("release", name)
    replace_folder(target, supporting_files(folder, name) | notebooks)
    return target, notes

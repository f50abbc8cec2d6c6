"""Read back a class that has been graded, with whatever has been marked by hand since."""

from collections.abc import Iterator

from autograder.classroom.filing import Clerk, Filed
from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import open_gradebook
from autograder.classroom.marks import Recorder
from autograder.classroom.variants import Variants
from autograder.errors import UserError


def each_graded(folder: ClassFolder, variants: Variants) -> Iterator[Filed]:
    name = variants.assignment.name
    advice = f"Run `bayes grade {name}` first."
    with open_gradebook(folder) as gradebook:
        students = folder.students(name)
        if not students or name not in (each.name for each in gradebook.assignments):
            raise UserError(f"{folder.root} has no grades for {name}. {advice}")
        clerk = Clerk(folder, variants, Recorder(gradebook, name, folder.config))
        for dossier in map(clerk.look_up, students):
            if dossier.before is None or dossier.before.inputs != dossier.inputs:
                student = dossier.submission.student
                raise UserError(f"{student}'s work, or the source, is not as last graded. {advice}")
            yield clerk.file_again(dossier.submission, dossier.before)

"""Put one student's result everywhere that it belongs.

The order matters. The stored result says "this is done", so it is written last, and a run that
is cut short at any step does that student again.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autograder.classroom.assignment import Assignment, digest, source_digest
from autograder.classroom.autograded import headed_by_notes
from autograder.classroom.files import replace_folder, write_whole
from autograder.classroom.flags import flags_to_change, settled_doubts
from autograder.classroom.folder import ClassFolder
from autograder.classroom.judging import work_digests
from autograder.classroom.marking import Marked
from autograder.classroom.marks import Entry, Marks, Recorder
from autograder.classroom.pages import render
from autograder.classroom.results import RESULT_FILE, Result, read_result
from autograder.classroom.standing import Standing, standing_of
from autograder.classroom.submissions import TIMESTAMP, Submission, read_submission
from autograder.classroom.variants import Variants
from autograder.errors import UserError
from autograder.notebooks.cells import read_cells
from autograder.notebooks.merge import merge


@dataclass(frozen=True)
class Dossier:
    """What is on file for a student before their work is run."""

    submission: Submission
    inputs: str
    before: Result | None


@dataclass(frozen=True)
class Part:
    """What one answer earned."""

    name: str
    score: float
    max_score: float
    is_checked: bool  # As against marked by hand.


@dataclass(frozen=True)
class Filed:
    standing: Standing
    result: Result
    marks: Marks
    page: Path

    @property
    def parts(self) -> list[Part]:
        parts = []
        for notebook in self.result.notebooks:
            prefix = f"{notebook.name}/" * (len(self.result.notebooks) > 1)
            for answer, names in notebook.parts.items():
                score, most = self.marks.notebooks[notebook.name].total(names)
                parts.append(Part(prefix + answer, score, most, names[0] in notebook.checks_by_id))
        return parts


@dataclass(frozen=True)
class Clerk:
    folder: ClassFolder
    variants: Variants
    recorder: Recorder
    reviewed: Collection[str] = ()  # Students whose flags the teacher now clears.

    @property
    def assignment(self) -> Assignment:
        return self.variants.assignment

    @cached_property
    def _source_digest(self) -> str:
        return source_digest(self.assignment)

    def look_up(self, student: str) -> Dossier:
        folder, name = self.folder, self.assignment.name
        handed_in = folder.path("submitted", name, student)
        submission = read_submission(student, handed_in, folder.submitted, folder.layout.ignore)
        draw = self.variants.draws.released_to(student)
        variant = repr(draw and (draw.cases, draw.check_seed))
        inputs = digest([self._source_digest, submission.fingerprint, variant])
        return Dossier(submission, inputs, read_result(folder.path("autograded", name, student)))

    def file_new(self, dossier: Dossier, conditions: str, marked: Marked) -> Filed:
        submission, before = dossier.submission, dossier.before
        autograded = self.folder.path("autograded", self.assignment.name, submission.student)
        mismatch = self.variants.mismatch(submission.student, marked.cases_held)
        doubts = submission.doubts + ([mismatch.for_student] if mismatch else [])
        notebooks = [replace(each, in_doubt=True) if doubts else each for each in marked.notebooks]
        result = Result(
            dossier.inputs,
            conditions,
            notebooks,
            notes=submission.notes + marked.notes + doubts,
            for_teacher=[mismatch.for_teacher] if mismatch else [],
            second_look=before.second_look if before else {},
        )
        earlier = _work(before) if before else self._work_graded_by_nbgrader(autograded)
        now = _work(result)
        changed = {key for key, work in earlier.items() if now.get(key) != work}
        if before:
            result.settled = settled_doubts(before, self.recorder.flags(submission.student))
        flags = flags_to_change(before, result)
        entry = Entry(submission.student, submission.timestamp, result, changed, flags)
        files = dict(marked.files)
        for held in (each for each in notebooks if each.in_doubt):
            name = f"{held.name}.ipynb"
            files[name] = headed_by_notes(files[name], [*result.notes, *held.notes])
        return self._file(entry, submission, files)

    def file_again(self, submission: Submission, result: Result) -> Filed:
        """The work is unchanged, but marks, comments or deadlines may not be."""
        entry = Entry(submission.student, submission.timestamp, result, (), {})
        return self._file(entry, submission, None)

    def _file(self, entry: Entry, submission: Submission, files: dict[str, bytes] | None) -> Filed:
        name, student, result = self.assignment.name, entry.student, entry.result
        autograded = self.folder.path("autograded", name, student)
        marks = self.recorder.record(replace(entry, reviewed=student in self.reviewed))
        standing = standing_of(student, result, marks)
        if files is not None:
            replace_folder(autograded, files, keep=[RESULT_FILE])
        # With one notebook the page takes its name, which is where nbgrader looks for it.
        title = result.notebooks[0].name if len(result.notebooks) == 1 else name
        page = self.folder.path("feedback", name, student) / f"{title}.html"
        # nbgrader's own Generate Feedback writes over the page, so its content counts too.
        if not page.exists() or digest([repr(marks), page.read_bytes()]) != result.page:
            shown = {"standing": standing, "result": result, "marks": marks}
            write_whole(page, content := render("feedback.html", assignment=name, **shown))
            shows = digest([repr(marks), content])
            if TIMESTAMP in submission.files:
                write_whole(page.with_name(TIMESTAMP), submission.files[TIMESTAMP])
            write_whole(autograded / RESULT_FILE, replace(result, page=shows).to_bytes())
        return Filed(standing, result, marks, page)

    def _work_graded_by_nbgrader(self, autograded: Path) -> dict[str, str]:
        work: dict[str, str] = {}
        for notebook in self.assignment.notebooks if autograded.exists() else ():
            with suppress(UserError):
                cells = read_cells(autograded / notebook.source.path.name)
                digests = work_digests(notebook.source, merge(notebook.source, cells).slots)
                work |= {f"{notebook.name}/{name}": found for name, found in digests.items()}
        return work


def _work(result: Result) -> dict[str, str]:
    return {f"{n.name}/{name}": found for n in result.notebooks for name, found in n.work.items()}

"""Gather what a teacher wants to know of a graded class. It never changes a grade."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from autograder.classroom.assignment import Assignment
from autograder.classroom.filing import Filed
from autograder.classroom.pages import render
from autograder.classroom.report import plots
from autograder.classroom.report.items import item
from autograder.classroom.report.likeness import alike_answers
from autograder.classroom.roster import Roster
from autograder.grading.results import CheckResult

MOST_MISCONCEPTIONS, MOST_GROUPS = 20, 60
_BROKEN = {
    "stopped": "was stopped, for time or memory.",
    "error": "raises an error, or gives what the check cannot use.",
}
_CAUSE = re.compile(r"^Likely cause: (.*)", re.M)


def report_page(assignment: Assignment, graded: Iterable[Filed], roster: Roster) -> bytes:
    standings, scores = [], []
    points: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    causes: Counter[tuple[str, str]] = Counter()
    answers: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    dummies = {student.id for student in roster.students if student.is_dummy}
    for filed in graded:
        standing, most = filed.standing, filed.standing.max_score
        if standing.student in dummies:
            continue
        standings.append(replace(standing, checks=[]))
        if standing.status == "unreadable":
            continue
        scores.append(standing.score)
        causes.update(_causes(standing.checks))
        for part in filed.parts:
            if part.is_checked:
                points[part.name].append((part.score, part.score >= part.max_score))
        for notebook in filed.result.notebooks:
            for cell in notebook.shown:
                if cell.is_students and cell.kind == "code" and cell.grade_id:
                    answers[notebook.name, cell.grade_id][standing.student] = cell.text

    table = {name: np.array(pairs) for name, pairs in points.items()}
    total = sum(columns[:, 0] for columns in table.values())
    items = [
        item(name, columns[:, 1] > 0, total - columns[:, 0]) for name, columns in table.items()
    ]
    groups = [
        group
        for notebook in assignment.notebooks
        for challenge in notebook.source.challenges
        for group in alike_answers(challenge, answers[notebook.name, challenge.id])
    ]
    handed_in = {standing.student for standing in standings}
    return render(
        "report/report.html",
        assignment=assignment.name,
        standings=standings,
        names={s.id: f"{s.first_name} {s.last_name}".strip() for s in roster.students},
        absent=[student.id for student in roster.absent(handed_in)],
        scores=scores,
        median=float(np.median(scores)) if scores else 0,
        most=most,
        histogram=plots.score_histogram(scores, most) if scores else "",
        items=items,
        intervals=plots.item_intervals(items) if items else "",
        causes=sorted(causes.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_MISCONCEPTIONS],
        # A pair says more than a crowd does.
        groups=sorted(groups, key=lambda group: (not group.like_solution, len(group.students))),
        most_groups=MOST_GROUPS,
    )


def _causes(checks: list[CheckResult]) -> set[tuple[str, str]]:
    """For each challenge that went wrong, the named causes, or else the first check to fail."""
    wrong = [check for check in checks if check.verdict not in ("passed", "not_attempted")]
    named = {(check.challenge, cause) for check in wrong for cause in _CAUSE.findall(check.hint)}
    first = {
        c.challenge: _BROKEN.get(c.verdict, f"fails the check “{c.claim or c.name}”")
        for c in reversed(wrong)
    }
    explained = {challenge for challenge, _ in named}
    return named | {pair for pair in first.items() if pair[0] not in explained}

"""Grade each student against the variant that was released to them."""

from dataclasses import dataclass, replace
from functools import cached_property

from autograder.classroom.assignment import Assignment
from autograder.notebooks.draws import Draws
from autograder.notebooks.editions import Draw, other_cases, signature, varied


@dataclass(frozen=True)
class Mismatch:
    for_student: str
    for_teacher: str = ""


@dataclass(frozen=True)
class Variants:
    assignment: Assignment  # As the source has it.
    draws: Draws

    def assignment_of(self, student: str) -> Assignment:
        return (
            self._with(self.draws.graded_against(student))
            if self.draws.each_student
            else self._shared
        )

    def mismatch(self, student: str, held: dict[str, str]) -> Mismatch | None:
        """`held` has the signature of each case that the student's notebook spells out."""
        if self.draws.released_to(student) is None and self.draws.public.cases:
            return Mismatch(
                "The latest release has no variant for this id, so the public numbers were used.",
                "Add them to the roster and release again, or correct the id.",
            )
        for challenge, found in other_cases(self.draws.graded_against(student), held).items():
            plain_fact = (
                f"The numbers in this notebook for `{challenge}` are not those released to this "
                "student, which are the ones that it was graded against."
            )
            return Mismatch(plain_fact, self._origin(self._owners.get((challenge, found))))
        return None

    def _origin(self, draw: Draw | None) -> str:
        if draw is None:
            return "They match no stored draw: the cell was edited, or is from another term."
        if draw.seed is None:
            return "They are the public edition's."
        if draw.student and draw == self.draws.released_to(draw.student):
            return f"They are the variant of a classmate, {draw.student}."
        return "They are from an earlier edition."

    @cached_property
    def _shared(self) -> Assignment:
        return self._with(self.draws.graded_against(""))

    @cached_property
    def _owners(self) -> dict[tuple[str, str], Draw]:
        draws = self.draws.draws
        return {
            (name, signature(case)): draw for draw in draws for name, case in draw.cases.items()
        }

    def _with(self, draw: Draw) -> Assignment:
        notebooks = (replace(n, source=varied(n.source, draw)) for n in self.assignment.notebooks)
        return replace(self.assignment, notebooks=tuple(notebooks))

"""Test a challenge's checks: they must pass what is right, and catch and name what is wrong."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from autograder import course
from autograder.authoring.answers import Answer, Recorded, answers_path, read_answers
from autograder.authoring.layout import layout_faults
from autograder.authoring.mistakes import Markers, refuse_mistakes
from autograder.authoring.mutants import mutants
from autograder.authoring.posedness import DRAWS, variety_faults
from autograder.authoring.trial import Bench, Trial, bench_for, try_answer
from autograder.authoring.variants import Drawer
from autograder.errors import UserError
from autograder.execution.records import LEARNER_LIMITS
from autograder.grading.secrecy import hidden_lines, quoted_secret
from autograder.notebooks.source import Challenge, Source, read_source

LEAST_KILLED = 0.95
LEAST_NAMED = 0.95  # In the odd draw, two mistakes may give the same number.
LONG_SEEDS = 200
SECONDS = LEARNER_LIMITS.seconds
# A right answer must leave this much room, for slower machines and for the browser.
HEADROOM = 4


Drawn = tuple[list[dict[str, Any]], list[Any]]  # An applied challenge's cases, and their keys.


@dataclass(frozen=True)
class Options:
    seeds: int = 1
    mutate: bool = True
    only: Sequence[str] = ()
    jobs: int = 1


@dataclass
class Findings:
    challenge: str
    seconds: float = 0  # The checks' time with the published solution.
    wrong_answers: int = 0
    right_answers: int = 0
    mutants: int = 0
    survivors: list[str] = field(default_factory=list)
    equivalent: dict[str, str] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    @property
    def killed(self) -> int:
        return self.mutants - len(self.survivors) - len(self.equivalent)


@dataclass(frozen=True)
class Audit:
    assignment: str
    findings: list[Findings]

    def killed_share(self, *, less_equivalent: bool) -> float:
        set_aside = sum(len(each.equivalent) for each in self.findings) if less_equivalent else 0
        total = sum(each.mutants for each in self.findings) - set_aside
        return sum(each.killed for each in self.findings) / total if total else 1.0

    @property
    def passed(self) -> bool:
        enough = self.killed_share(less_equivalent=True) >= LEAST_KILLED
        return enough and not any(each.faults for each in self.findings)

    def as_json(self) -> dict[str, Any]:
        return {
            "assignment": self.assignment,
            "passed": self.passed,
            "killed_share": self.killed_share(less_equivalent=False),
            "killed_share_less_equivalent": self.killed_share(less_equivalent=True),
            "challenges": [{**asdict(each), "killed": each.killed} for each in self.findings],
        }


def audit(assignment: Path, options: Options, progress: Callable[[], None] = lambda: None) -> Audit:
    sources = [read_source(path) for path in course.notebooks_in(assignment)]
    for source in sources:
        refuse_mistakes(source.path, source.cells, Markers(), leaks=True)
    challenges = [challenge for source in sources for challenge in source.challenges]
    if not challenges:
        raise UserError(f"{assignment} has no code cell marked as an answer. Mark one in nbgrader.")
    recorded = read_answers(answers_path(assignment), challenges)
    findings = []
    # The answers share the cores, not the challenges: an applied one can outlast all the rest.
    with ThreadPoolExecutor(options.jobs) as pool:
        for source in sources:
            chosen = [c for c in source.challenges if not options.only or c.id in options.only]
            if not chosen:
                continue
            bench = bench_for(source)
            for challenge in chosen:
                findings.append(_examine(bench, challenge, recorded[challenge.id], options, pool))
                progress()
    return Audit(assignment.name, findings)


def _examine(
    bench: Bench, challenge: Challenge, recorded: Recorded, options: Options, pool: Executor
) -> Findings:
    found = Findings(challenge.id, faults=list(layout_faults(challenge, recorded)))
    found.wrong_answers, found.right_answers = len(recorded.wrong), len(recorded.right)
    cases, keys = _drawn(bench.source, challenge)
    attempt = partial(try_answer, bench, challenge, cases=cases)
    secrets = hidden_lines(bench.source)

    def faults_of(answer: Answer) -> list[str]:
        if answer in recorded.wrong:
            return list(_missed(answer, attempt(answer.code, SECONDS / HEADROOM), secrets))
        trials = attempt(answer.code, SECONDS / HEADROOM, seeds=options.seeds)
        return list(_unfair(f"The right answer '{answer.label}'", trials))

    solving = pool.submit(attempt, challenge.solution, SECONDS, seeds=options.seeds)
    others = list(chain.from_iterable(pool.map(faults_of, [*recorded.right, *recorded.wrong])))
    solution = solving.result()
    found.seconds = round(min(trial.seconds for trial in solution), 3)
    found.faults += _unfair("The solution, run without the other answers,", solution)
    if solution[0].failed:
        return found

    (stub,) = attempt(challenge.stub, SECONDS, cases=cases[:1])
    found.faults += [f"The untouched stub passes `{c.name}`." for c in stub.checks if c.passed]
    found.faults += others
    if cases:
        found.faults += variety_faults(bench, challenge, cases, keys)
    if options.mutate:
        seconds = min(SECONDS, 0.5 + 4 * found.seconds)
        briefly = partial(attempt, seconds=seconds, cases=cases[:20], until_failure=True)
        _mutate(briefly, challenge, recorded, found, pool)
    return found


def _drawn(source: Source, challenge: Challenge) -> Drawn:
    drawer = Drawer([source])
    cases = [drawer.case(source, challenge, seed) for seed in range(DRAWS if challenge.draw else 0)]
    return cases, [drawer.keys({challenge.id: case})[challenge.id] for case in cases]


def _unfair(who: str, trials: list[Trial]) -> Iterator[str]:
    if failures := [trial for trial in trials if trial.failed]:
        yield from failures[0].broken
        check = failures[0].failed[0]
        seeds = f" in {len(failures)} of {len(trials)} seeds, first {failures[0].seed}"
        yield f"{who} fails `{check.name}`{seeds if len(trials) > 1 else ''}:\n{check.hint}"


def _missed(wrong: Answer, trials: list[Trial], secrets: list[str]) -> Iterator[str]:
    """An applied challenge has a trial for each draw, and a mistake must cost marks in them all."""
    told = ["\n".join(check.hint for check in trial.failed) for trial in trials]
    unnamed = [
        text for text in told if not wrong.says or wrong.says.casefold() not in text.casefold()
    ]
    diagnoses = "\n".join(check.hint for check in trials[0].failed if check.verdict == "wrong")
    if passed := sum(not trial.failed for trial in trials):
        where = f" in {passed} of {len(trials)} draws" * (len(trials) > 1)
        yield f"The wrong answer '{wrong.label}' passes{where}. Make a check that it fails."
    elif len(unnamed) > (1 - LEAST_NAMED) * len(trials):
        yield f"The wrong answer '{wrong.label}' is not told '{wrong.says}', but:\n{unnamed[0]}"
    elif secret := quoted_secret(diagnoses, secrets):
        yield f"Feedback would withhold a message that repeats the hidden line `{secret}`."


def _mutate(
    attempt: Callable[[str], list[Trial]],
    challenge: Challenge,
    recorded: Recorded,
    found: Findings,
    pool: Executor,
) -> None:
    made = list(mutants(challenge.answer.source))
    found.mutants = len(made)
    for mutant, trials in zip(made, pool.map(attempt, [each.code for each in made]), strict=True):
        if any(trial.failed for trial in trials):
            continue
        if mutant.label in recorded.equivalent:
            found.equivalent[mutant.label] = recorded.equivalent[mutant.label]
        else:
            found.survivors.append(mutant.label)
    found.faults += [
        f"`{label}` is recorded as equivalent, but no such mutant survives. If it is right code, "
        "a check is unfair to it; otherwise delete the entry."
        for label in recorded.equivalent.keys() - found.equivalent.keys()
    ]

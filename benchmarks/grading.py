"""Time `bayes grade` beside nbgrader and otter-grader, on one core. See docs/benchmarks.md."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import graders
from workloads import PLOTS, Workload, light, make_class

HERE = Path(__file__).parent
ROUNDS = 3  # A shared machine can change speed between one grader's turn and the next.


def one_round(
    made: Path, name: str, workload: Workload | str, otter: Path | None
) -> dict[str, float]:
    """Seconds for one submission, with each grader on its own copy of the class."""
    with TemporaryDirectory() as scratch:
        ours, theirs = (shutil.copytree(made, Path(scratch, copy)) for copy in ("ours", "theirs"))
        cells = graders.cells_alone(made, name)
        timings = {"bayes": graders.bayes(ours, name), "nbgrader": graders.nbgrader(theirs, name)}
        if otter and isinstance(workload, Workload):
            timings["otter"] = graders.otter(otter, theirs, workload, sample=10)
        timings["bayes_again"] = graders.bayes(ours, name)
    for grader, timing in timings.items():
        if not timing.scores.items() <= timings["bayes"].scores.items():
            sys.exit(f"{grader} gave other scores, so the times cannot be compared.")
    return {"cells": cells} | {grader: timing.each for grader, timing in timings.items()}


def compare(workload: Workload | str, size: int, otter: Path | None) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        name = make_class(Path(scratch), workload, size)
        rounds = [one_round(Path(scratch), name, workload, otter) for _ in range(ROUNDS)]
    each = {grader: median(times[grader] for times in rounds) for grader in rounds[0]}
    ratios = [round(times["nbgrader"] / times["bayes"], 1) for times in rounds]
    return {
        "submissions": size,
        **{f"{grader}_ms": round(1000 * seconds, 1) for grader, seconds in each.items()},
        "times_as_fast": median(ratios),
        "in_worst_round": min(ratios),
        "in_best_round": max(ratios),
        "times_less_overhead": round(
            (each["nbgrader"] - each["cells"]) / (each["bayes"] - each["cells"]), 1
        ),
    }


def scale(size: int) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        name = make_class(Path(scratch), light(), size)
        timing = graders.bayes(Path(scratch), name)
    return {"bayes_ms": round(1000 * timing.each, 1), "peak_mb": round(timing.peak_megabytes)}


def report(size: int) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        name = make_class(Path(scratch), "01_bayes_rule", size)
        grading = graders.bayes(Path(scratch), name)
        command: list[str | Path] = [sys.executable, "-m", "autograder", "report", name]
        seconds, _ = graders.timed(command, Path(scratch))
    return {"submissions": size, "grade_s": round(grading.seconds), "report_s": round(seconds)}


def draw_chart(light_results: dict[str, float]) -> None:
    import matplotlib.pyplot as plt

    from autograder.publish import page

    plt.style.use(Path(page.__file__).with_name("book.mplstyle"))
    labels = {"bayes": "bayes grade", "nbgrader": "nbgrader", "otter": "otter-grader"}
    times = {label: light_results.get(f"{name}_ms", 0) / 1000 for name, label in labels.items()}
    times = {label: seconds for label, seconds in times.items() if seconds}
    figure, ax = plt.subplots(figsize=(6.4, 1.7))
    bars = ax.barh(list(times), list(times.values()), color=[page.BLUE, page.GREY, page.GREY])
    ax.bar_label(bars, fmt="{:.2f} s", padding=4)
    ax.set(xlabel="Seconds for one submission, on one core", xlim=(0, 1.15 * max(times.values())))
    ax.invert_yaxis()
    ax.grid(False)
    figure.savefig(HERE / "grading.png", dpi=160)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="light, plots, scale, report or a chapter")
    parser.add_argument("--otter", type=Path, help="path of the `otter` program")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    for name in arguments.workloads or ["light", "plots", "03_beta_binomial", "scale", "report"]:
        if name == "scale":
            results = {size: scale(size) for size in (300, 3000)}
        elif name == "report":
            results = report(3000)
        elif name == "light":
            results = compare(light(), 200, arguments.otter)
            draw_chart(results)
        else:
            results = compare(PLOTS if name == "plots" else name, 100, None)
        print(name, json.dumps(results), flush=True)


if __name__ == "__main__":
    main()

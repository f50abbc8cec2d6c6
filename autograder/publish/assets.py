"""Write the site's own scripts, its Python, and each chapter's data."""

import json
import shutil
import zipfile
from pathlib import Path

import autograder
from autograder.notebooks.source import Source
from autograder.publish import vendored
from autograder.publish.chapters import chapter_document, course_document

# All that `learner.browser` imports. It needs only the standard library and NumPy.
_FOR_THE_BROWSER = [
    "__init__.py",
    "colours.py",
    "errors.py",
    "seeding.py",
    "checks/*.py",
    "notebooks/*.py",
    "grading/*.py",
    *(
        f"execution/{name}.py"
        for name in ["__init__", "capture", "evaluate", "inprocess", "records"]
    ),
    *(f"learner/{name}.py" for name in ["__init__", "browser", "charts", "needs"]),
]


def write_assets(static: Path, libraries: Path, sources: list[Source], solutions: bool) -> None:
    """`libraries` is the folder that `vendored.fetch` filled."""
    target = static / "bayes"
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    # Beside node_modules, where the bundler looks for libraries.
    scripts = shutil.copytree(vendored.SCRIPTS, libraries / "scripts", dirs_exist_ok=True)
    vendored.run(libraries, "node", scripts / "bundle.mjs", target)

    package = Path(autograder.__file__).parent
    with zipfile.ZipFile(target / "autograder.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(path for pattern in _FOR_THE_BROWSER for path in package.glob(pattern)):
            archive.writestr(path.relative_to(package.parent).as_posix(), path.read_bytes())
    documents = {each.assignment: chapter_document(each, sources, solutions) for each in sources}
    for name, document in {"course": course_document(sources, solutions), **documents}.items():
        (target / f"{name}.json").write_text(json.dumps(document))

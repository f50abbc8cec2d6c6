"""Which pages a build must run again, and which it must write again."""

import hashlib
import re
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from autograder import course
from autograder.learner.needs import needed
from autograder.notebooks.draws import draws_path
from autograder.notebooks.source import Source

_LOADED = re.compile(r"""load_solutions\(\s*["'](\w+)["']""")
_WARNED_AT = re.compile(r"^(.*?)(?:WARNING|ERROR|CRITICAL): ", re.M)
_PAGE = re.compile(r".*/(book/[\w/]+)\.(?:md|ipynb)\b")
_STAMP = ".shared"  # In the site. It is as old as the last change that shows on every page.


def stamp_solutions(app: Sphinx, sources: list[Source]) -> None:
    """Keep a file for each page that changes only with what it uses of the chapters it loads."""
    for page in course.ROOT.glob("book/**/*.md"):
        text = page.read_text("utf-8")
        loaded = [each for each in sources if each.assignment in _LOADED.findall(text)]
        _stamp(_solutions_stamp(app, page.stem), *(_used(source, text) for source in loaded))


def _used(source: Source, text: str) -> list[object]:
    """The given code, the data, and the solutions that a page names or that those name."""
    solutions = {each.id: each.solution for each in source.challenges if not each.draw}
    cells = [*source.given, *needed(text, solutions, source)]
    return [*(cell.source for cell in cells), course.supporting_files(source.path.parent)]


def note_solutions(app: Sphinx, page: str, text: list[str]) -> None:
    """A page depends on all of its own chapter, and on what it uses of any others."""
    own = Path(page).name
    used = _solutions_stamp(app, own)
    for file in [*course.files_in(course.SOLUTIONS / own), draws_path(course.ROOT, own), used]:
        if file.exists():
            app.env.note_dependency(str(file))


def _solutions_stamp(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir, f"{page}.uses")


def _stamp(path: Path, *facts: object) -> None:
    digest = hashlib.sha256(repr(facts).encode()).hexdigest()
    if not path.exists() or path.read_text() != digest:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(digest)


def unwritten_pages(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Editions share the pages as run, so another edition's build may have seen one change."""
    _stamp(stamp := Path(app.outdir, _STAMP), _shared(env))

    def is_stale(page: str) -> bool:
        written, run = Path(app.outdir, f"{page}.html"), Path(app.doctreedir, f"{page}.doctree")
        changed = max(run.stat().st_mtime, stamp.stat().st_mtime)
        return not written.exists() or written.stat().st_mtime < changed

    return sorted(filter(is_stale, env.found_docs))


def _shared(env: BuildEnvironment) -> list[object]:
    """What one page shows of the others, and the files that each names by their checksum."""
    titles = {page: title.astext() for page, title in env.titles.items()}
    tables = titles, env.domaindata["std"]["labels"], env.domaindata["math"]["objects"]
    files = [course.ROOT / "_toc.yml", *sorted(course.ROOT.glob("book/_*/*.*"))]
    return [*(sorted(each.items()) for each in tables), *(file.read_bytes() for file in files)]


def forget_failed_build(site: Path, doctrees: Path, began: float, warnings: str) -> None:
    """Sphinx would remember the faulty pages as built, and pass next time without a word."""
    (site / _STAMP).unlink(missing_ok=True)
    places = [_PAGE.search(place) for place in _WARNED_AT.findall(warnings)]
    # A fault that names no page could be that of any which has just run.
    faulty = {doctrees / f"{place[1]}.doctree" for place in places if place}
    for page in doctrees.rglob("*.doctree"):
        if page.stat().st_mtime >= began and (page in faulty or not (places and all(places))):
            page.unlink()

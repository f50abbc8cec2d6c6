"""The Sphinx extension that `_config.yml` names."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from jupyter_client.manager import KernelManager
from nbclient import NotebookClient
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from autograder import course
from autograder.learner.check import read_course
from autograder.publish import rebuild, vendored
from autograder.publish.assets import write_assets
from autograder.publish.directives import ChallengeBlock, SolutionBlock, VerificationBlock
from autograder.publish.editions import choose_edition
from autograder.publish.parallel import read_in_parallel


def setup(app: Sphinx) -> dict[str, Any]:
    # MyST-NB offers no kernel settings, and a kernel that is not encrypted warns on every page.
    KernelManager.transport_encryption.default_value = "auto"
    NotebookClient.shutdown_kernel.default_value = "immediate"  # Tidying up takes PyMC 2 s.
    # It numbers chapters after all are read, but does not say that it is safe in parallel.
    app.setup_extension("sphinx_multitoc_numbering")
    numbering = app.extensions["sphinx_multitoc_numbering"]
    numbering.parallel_read_safe = numbering.parallel_write_safe = True
    app.add_config_value("bayes_solutions", True, "html")
    app.add_directive("challenge", ChallengeBlock)
    app.add_directive("solution", SolutionBlock)
    app.add_directive("verification", VerificationBlock)
    app.connect("config-inited", _add_libraries)
    app.connect("builder-inited", _add_scripts)
    app.connect("env-before-read-docs", _say_how_many)
    app.connect("env-before-read-docs", read_in_parallel)
    app.connect("source-read", _say_which)
    app.connect("source-read", rebuild.note_solutions)
    app.connect("env-updated", _say_writing)
    app.connect("env-updated", rebuild.unwritten_pages)
    app.connect("doctree-read", _put_controls_under_figures)
    app.connect("doctree-resolved", choose_edition)
    app.connect("html-page-context", _drop_unused, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _libraries(app: Sphinx) -> Path:
    return Path(app.doctreedir).parent / "vendored"


def _add_libraries(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(vendored.fetch(_libraries(app))))


def _add_scripts(app: Sphinx) -> None:
    sources = read_course(course.SOLUTIONS)
    rebuild.stamp_solutions(app, sources)
    write_assets(Path(app.outdir, "_static"), _libraries(app), sources, app.config.bayes_solutions)
    if app.builder.name == "singlehtml":
        app.add_js_file("bayes/paper.js", loading_method="defer")
    else:
        app.add_js_file("bayes/page.js", type="module")


def _say_how_many(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    pace = ". A chapter takes about 10 s on one core." if pages else ""
    print(f"Pages to run: {len(pages)} of {len(env.found_docs)}{pace}", flush=True)


def _say_which(app: Sphinx, page: str, text: list[str]) -> None:
    # Sphinx holds back its own log until a whole batch of pages has run, which takes minutes.
    # It is one write, or the lines of two processes could run together.
    print(f"  {page}\n", end="", flush=True)


def _say_writing(app: Sphinx, env: BuildEnvironment) -> None:
    print("Writing the site", flush=True)


def _put_controls_under_figures(app: Sphinx, tree: nodes.document) -> None:
    """`@play` emits a picture and its controls as alternatives, of which MyST-NB would keep one."""
    for raw in list(tree.findall(nodes.raw)):
        if 'class="bayes-play"' in raw.astext():
            alternative, raw["classes"] = raw.parent, []
            bundle = alternative.parent
            bundle.remove(alternative)
            bundle.parent.insert(bundle.parent.index(bundle) + 1, raw)


def _drop_unused(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always loads Thebe and its toggle buttons, which clutter the console."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if not re.search("thebe|toggle", f"{asset.filename}{asset.attributes}", re.I)
        ]

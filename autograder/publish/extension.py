"""The Sphinx extension that `_config.yml` names."""

from pathlib import Path
from typing import Any

from jupyter_client.manager import KernelManager
from sphinx.application import Sphinx
from sphinx.config import Config

from autograder.publish import vendored
from autograder.publish.directives import ChallengeBlock, SolutionBlock, VerificationBlock


def setup(app: Sphinx) -> dict[str, Any]:
    # MyST-NB offers no kernel settings, and a kernel that is not encrypted warns on every page.
    KernelManager.transport_encryption.default_value = "auto"
    app.add_directive("challenge", ChallengeBlock)
    app.add_directive("solution", SolutionBlock)
    app.add_directive("verification", VerificationBlock)
    app.connect("config-inited", _add_scripts)
    app.connect("html-page-context", _drop_thebe, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _add_scripts(app: Sphinx, config: Config) -> None:
    static = vendored.fetch(Path(app.doctreedir).parent / "vendored")
    config.html_static_path.append(str(static))


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always loads Thebe, which we do not use and which logs an error."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if "thebe" not in f"{asset.filename}{asset.attributes.get('body')}".lower()
        ]

"""Pages are executed once, and then written as the full edition or as a class's."""

from docutils import nodes
from sphinx.application import Sphinx


class Edition(nodes.General, nodes.Element):
    """Holds what only one edition shows: that with `solutions`, or that without."""


def choose_edition(app: Sphinx, tree: nodes.document, page: str) -> None:
    for part in reversed(list(tree.findall(Edition))):
        is_shown = part["solutions"] == app.config.bayes_solutions
        part.replace_self(list(part.children) if is_shown else [])

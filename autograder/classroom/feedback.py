"""One self-contained page for a student."""

from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape
from mistune import create_markdown
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.classroom.marks import Marks
from autograder.classroom.results import Result
from autograder.classroom.standing import Standing
from autograder.grading.results import tidy
from autograder.notebooks.source import without_hints

LONGEST_STYLED = 20_000  # Characters. Past this a cell is shown plain, which takes no time.
_FORMATTER = HtmlFormatter(nowrap=True)
_LEXER = PythonLexer()
_markdown = create_markdown(escape=True, plugins=["table"])


def feedback_page(assignment: str, standing: Standing, result: Result, marks: Marks) -> bytes:
    page = _template().render(assignment=assignment, standing=standing, result=result, marks=marks)
    return page.encode(errors="replace")


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("autograder.classroom", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"points": tidy, "python": _python, "prose": _prose, "ticks": _ticks}
    colours = _FORMATTER.get_token_style_defs("pre")  # type: ignore[no-untyped-call]
    environment.globals["code_style"] = Markup("".join(colours))
    return environment.get_template("feedback.html")


# Most cells are the same for the whole class.
@lru_cache(maxsize=512)
def _python(code: str) -> str:
    return code if len(code) > LONGEST_STYLED else Markup(highlight(code, _LEXER, _FORMATTER))


@lru_cache(maxsize=512)
def _prose(text: str) -> str:
    """The instructor's Markdown, less the folded hints. A student's text is never rendered."""
    return Markup(_markdown(without_hints(text)))


def _ticks(text: str) -> Markup:
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % p if n % 2 else escape(p) for n, p in parts)

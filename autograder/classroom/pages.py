"""Fill in a self-contained HTML page, in which users' text stays text."""

from functools import cache, lru_cache
from html import unescape
from keyword import kwlist
from xml.etree.ElementTree import tostring

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape
from mistune import HTMLRenderer, create_markdown
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, String, Text

from autograder.grading.results import tidy
from autograder.notebooks.source import without_hints

LONGEST_STYLED = 20_000  # Characters. Past this a cell is shown plain, which takes no time.
_KEYWORDS = "|".join(kwlist)
_FORMATTER = HtmlFormatter(nowrap=True)


class _RoughPython(RegexLexer):
    """Pygments's own Python lexer would take a seventh of the time that grading does."""

    tokens = {  # noqa: RUF012 (Pygments's convention)
        "root": [
            (r"#.*", Comment),
            (r"""(?s)(["'])\1\1(?:\\.|[^\\])*?(?:\1\1\1|\\?\Z)""", String),
            (r"""(["'])(?:\\.|[^\\\n])*?(?:\1|\\?$)""", String),
            (rf"\b(?:{_KEYWORDS})\b", Keyword),
            (rf"""(?:(?!(?:{_KEYWORDS})\b)\w+|[^\w#"'])+""", Text),
        ]
    }


_LEXER = _RoughPython()


class _WithMathematics(HTMLRenderer):
    """MathML needs no script, so the page stays self-contained."""

    def inline_math(self, text: str, display: str = "inline") -> str:
        try:
            math = convert_to_element(text, display=display)
        except Exception:  # TeX that it does not know is still readable as TeX.
            return f"<code>{escape(text)}</code>"
        # The library's own `convert` would let `\text{<b>}` through as markup.
        for part in math.iter():
            part.text = part.text and unescape(part.text)
            part.attrib = {name: unescape(v) for name, v in part.attrib.items() if name != "href"}
        return tostring(math, encoding="unicode", short_empty_elements=False)

    def block_math(self, text: str) -> str:
        return self.inline_math(text, "block")


_markdown = create_markdown(renderer=_WithMathematics(escape=True), plugins=["table", "math"])


def render(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("autograder.classroom", "."),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"points": tidy, "python": _python, "prose": _prose, "ticks": ticks}
    colours = _FORMATTER.get_token_style_defs("pre")  # type: ignore[no-untyped-call]
    environment.globals["code_style"] = Markup("".join(colours))
    return environment


# Most cells are the same for the whole class.
@lru_cache(maxsize=512)
def _python(code: str) -> str:
    return code if len(code) > LONGEST_STYLED else Markup(highlight(code, _LEXER, _FORMATTER))


@lru_cache(maxsize=512)
def _prose(text: str) -> str:
    """A teacher's Markdown, less the folded hints. A student's text is never rendered."""
    return Markup(_markdown(without_hints(text)))


def ticks(text: str) -> Markup:
    """Plain text, in which only `code` is marked up."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % p if n % 2 else escape(p) for n, p in parts)

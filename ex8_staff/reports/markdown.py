"""Shows a written answer as a notebook would: its Markdown, formulas and pictures, with no script and no other host."""

import base64
import html
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import nh3
from markupsafe import Markup

from ex8.english import clipped
from ex8.pictures import ADDRESS, MAX_ALL_PICTURES_MB, MAX_PICTURE_MB, UNSENT, Album, id_of, id_of_plot, kind_of
from ex8.plot_answers import NOTICES
from ex8.written import CUT, MAX_ANSWER

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

TEXT_TAGS = (
    "a b blockquote br code dd del div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre "
    "s small span strong sub sup table tbody td tfoot th thead tr u ul"
)
FORMULA_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd "
    "mtext mtr munder munderover"
)
TAGS = set(f"{TEXT_TAGS} {FORMULA_TAGS}".split())
ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "math": {"display"},
    "mfrac": {"linethickness"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "movablelimits"},
    "mover": {"accent"},
    "mspace": {"width"},
    "mstyle": {"displaystyle"},
    "mtable": {"displaystyle"},
}
TAG_START = re.compile(r"<(?=[!?]|/?([A-Za-z][\w-]*))")
STYLING = {"center", "font"}  # these tags are dropped, and what they hold is kept
IMAGE = re.compile(r'<img((?: \w+="[^"]*")*)>')  # as the sanitiser writes one
MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)(?![A-Za-z])")
# It starts with a letter, and has no sign that means anything to Markdown or to HTML.
PLAIN_LINE = re.compile(r"[A-Za-z][A-Za-z0-9 .,;:?!'()%=+/-]*(?<! )")
PICTURES_NOT_AT_HAND = "A picture cannot be shown on this page. It is in answers.html, and on the feedback page."


def rendered(text: str, pictures: Mapping[str, str] | None) -> Markup:
    """`pictures` are the submission's, in base64 by id, or None if they are not at hand."""
    # A result from an earlier release has its pictures in its text, and only an ellipsis to show that it was cut.
    if len(text) > MAX_ANSWER and text.endswith("…"):
        text = CUT + text
    inline = Album()
    with_addresses = inline.take_from(text)
    page = _plain_paragraphs(with_addresses) or _sanitised(with_addresses)
    at_hand = {**inline.pictures, **(pictures or {})}
    shown: set[str] = set()

    def picture_or_why_not(tag: re.Match[str]) -> str:
        attributes = {name: html.unescape(value) for name, value in re.findall(r'(\w+)="([^"]*)"', tag[1])}
        source = attributes.get("src", "")
        address = ADDRESS.match(source)
        if not address:
            return _notice(_why_not_shown(source))
        if address[1] in shown:  # or a short answer could make a page of gigabytes
            return _notice("The picture above is repeated here.")
        if address[1] not in at_hand:
            return _notice(PICTURES_NOT_AT_HAND if pictures is None else _why_not_shown(source))
        shown.add(address[1])
        return _picture(address[1], at_hand[address[1]], attributes.get("alt", ""))

    page = IMAGE.sub(picture_or_why_not, page)
    for notice in NOTICES:
        if notice in page:
            page = page.replace(f"<p>{notice}</p>", _notice(notice.strip("[]")))
    # Markdown takes an indented picture for code, and a slip in the brackets leaves it as text.
    for name in dict.fromkeys(ADDRESS.findall(text)):
        if name in at_hand and name not in shown:
            page += _picture(name, at_hand[name], "")
    return Markup(page)


def _picture(name: str, encoded: str, description: str) -> str:
    kind = kind_of(base64.b64decode(encoded[:16]))
    tag = Markup('<img src="data:{};base64,{}" alt="{}">').format(kind, encoded, description or "A pasted picture")
    if id_of(encoded) != name and id_of_plot(encoded) != name:
        return str(tag) + _notice("The notebook made this picture smaller, in order to send it.")
    return str(tag)


def _why_not_shown(source: str) -> str:
    if source.startswith(UNSENT):
        return "The notebook could not send a picture that stood here. It is in the student's notebook file."
    if ADDRESS.match(source):
        return (
            f"A picture that stood here was not kept: it is over the limit of {MAX_PICTURE_MB} MB for one, or of "
            f"{MAX_ALL_PICTURES_MB} MB for a submission, or is of a kind that browsers do not show."
        )
    if source.startswith("attachment:"):
        return f"A pasted picture ({clipped(source, 80)}) did not arrive with this answer."
    if not source or source.startswith("data:"):
        return "A picture that stood here cannot be shown."
    return f"A picture here is only a link, to {clipped(source, 200)}, so it cannot be shown."


def _notice(text: str) -> str:
    return str(Markup('<span class="notice">{}</span>').format(text))


def _plain_paragraphs(text: str) -> str:
    """What Markdown would make of plain sentences, far more quickly. Nothing, if the text is anything else."""
    page = ""
    for paragraph in text.split("\n\n"):
        lines = paragraph.split("\n")
        if not all(PLAIN_LINE.fullmatch(line) for line in lines):
            return ""
        page += "<p>" + "<br>\n".join(lines) + "</p>\n"
    return page


@lru_cache(maxsize=2000)  # the reports are written again after each submission
def _sanitised(text: str) -> str:
    page = TAG_START.sub(_text_unless_known, _parser().render(text))
    return nh3.clean(
        page,
        tags=TAGS,
        attributes=ATTRIBUTES,
        attribute_filter=_plain_attribute,
        url_schemes={"http", "https", "picture", "attachment", "file", "data"},
    )


def _text_unless_known(start: re.Match[str]) -> str:
    """In `p<epsilon and q>0`, what looks like a tag is the student's text, which the sanitiser would drop."""
    name = (start[1] or "").lower()
    return "<" if name in TAGS or name in STYLING else "&lt;"


def _plain_attribute(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "href" and not value.startswith(("http://", "https://")):
        return None
    return re.sub("[<>]", "", value)  # so that IMAGE can never match inside an attribute


def _formula(latex: str, is_block: bool = True) -> str:
    """As MathML, which browsers show with no script. What cannot be converted is shown as it was typed."""
    from latex2mathml.converter import convert  # slow to import

    as_typed = f"<code>{html.escape(latex)}</code>"
    if MACRO.search(latex):  # a few nested macros can take for ever to expand
        return as_typed
    try:
        return convert(latex, display="block" if is_block else "inline")
    except Exception:  # the converter's errors have no common base
        return as_typed


@cache
def _parser() -> "MarkdownIt":
    """It is slow to import, and most commands show no written answer."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    parser.use(amsmath_plugin, renderer=_formula)
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        double_inline=True,
        renderer=lambda latex, options: _formula(latex, options["display_mode"]),
    )
    return parser

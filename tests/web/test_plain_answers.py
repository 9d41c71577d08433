"""A written answer in plain sentences is shown without Markdown's help, and must look the same."""

from hypothesis import given
from hypothesis import strategies as st

from ex8_staff.reports.markdown import _plain_paragraphs, _sanitised

WORDS = st.text(st.sampled_from("aZ1  .,;:?!'()%=+/-"), max_size=12)
SIGNS = st.sampled_from(["", "a", "\n", "\n\n", "\nb", "\n\nb", *'*_`<&$#[|~\\"\t\r'])


def test_plain_sentences_take_the_quick_way():
    text = "F1 rose (by 5%).\nIt's better!\n\nWhy? p = 1/2."
    assert _plain_paragraphs(text) == _sanitised(text)


@given(st.lists(st.tuples(WORDS, SIGNS), max_size=3))
def test_the_quick_way_gives_what_markdown_does_or_nothing(pieces):
    text = "A" + "".join(words + sign for words, sign in pieces)
    assert _plain_paragraphs(text) in ("", _sanitised(text))

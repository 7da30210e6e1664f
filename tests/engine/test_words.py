import pytest

from evalhub.engine.core.escapes import unescaped
from evalhub.engine.core.words import Term, snippet_of, terms_of, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Café NAÏVE straße", ["cafe", "naive", "strasse"]),
        ("cafe\u0301 ﬁle", ["cafe", "file"]),
        ("get_user(id=7).name", ["get", "user", "id", "7", "name"]),
        (f"{'A' * 65}\x1f{'b' * 64}", ["a" * 64, "b" * 64]),
        ("東京 tower", ["東", "京", "tower"]),
        ("½ ' \\ :*", ["1⁄2"]),
    ],
)
def test_words_have_no_case_accent_or_sign(text, words):
    assert words_of(text) == words


def test_only_quotes_and_a_last_star_are_syntax():
    assert terms_of('“no such” fil* NOT a-b "') == [
        Term(("no", "such")),
        Term(("fil",), True),
        Term(("not",)),
        Term(("a", "b")),
    ]


def test_an_escape_in_json_does_not_join_a_word_but_one_in_plain_text_stays():
    assert words_of(unescaped(r'{"a": "one\ntwo \u00e9t\u00e9"}')) == ["a", "one", "two", "ete"]
    assert unescaped(r"C:\new") == r"C:\new"


def test_a_snippet_is_one_line_around_the_match_and_marks_it_as_it_was_written():
    line, marks = snippet_of(terms_of("cafe"), "padding " * 100 + "the\nCafé shut " + "more " * 100)
    assert (line[0], line[-1], "\n" in line) == ("…", "…", False)
    assert [line[start:end] for start, end in marks] == ["Café"]

import pytest

from evalhub.engine.audit.writing import PASSAGE, passages_of
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.prose import read_documents
from evalhub.engine.formats.tables import Source

TEXT = "Café hours\n\nWe open at nine."


def texts(name, data):
    return [each["text"] for each in read_documents(Source(name, data))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_document_reads_the_same_however_it_was_saved(encoding):
    assert texts("a.txt", TEXT.replace("\n", "\r\n").encode(encoding)) == [TEXT]


def test_html_gives_its_text_without_scripts():
    assert texts("a.html", b"<script>x()</script><h1>Caf&eacute; hours</h1>\n<p>We open at <b>nine</b>.</p>") == [TEXT]


def test_a_mailbox_gives_each_message_decoded():
    head = "From shop@example.com Mon Jan  6 09:00:00 2025\nSubject: Hours\nContent-Type: text/plain; charset=latin-1\n"
    mail = f"{head}Content-Transfer-Encoding: quoted-printable\n\nCaf=E9 hours\n\n"
    assert texts("inbox.mbox", mail.encode() * 2) == ["Subject: Hours\n\nCafé hours"] * 2


@pytest.mark.parametrize(
    ("data", "message"), [(b"%PDF-1.7", "a PDF"), (b"PK\x03\x04", "not text"), (b" \n", "no text")]
)
def test_what_is_not_a_document_is_refused_by_name(data, message):
    with pytest.raises(InputError, match=f"notes.txt: .*{message}"):
        texts("notes.txt", data)


def test_passages_hold_every_word_once():
    passages = list(passages_of(text := "\n\n".join(f"Part {n} says a thing. " * 20 for n in range(40))))
    assert " ".join(passages).split() == text.split()
    assert max(map(len, passages)) <= PASSAGE


def test_mail_keeps_its_text_whatever_its_headers_and_lines():
    mail = "To: undisclosed-recipients:;, <>, a@\n\nFrom January 2025 at 10:00 the café\nRent: 900"
    assert texts("a.eml", mail.encode("cp1252")) == [mail]
    parts = "--b\nContent-Type: text/plain\n\n\n--b\nContent-Type: text/html\n\n<dt>Price<dd>40\n--b--"
    assert texts("a.eml", f"Content-Type: multipart/alternative; boundary=b\n\n{parts}".encode()) == ["Price\n40"]


def test_a_mail_in_an_unnamed_encoding_is_refused_until_it_is_named():
    mail = Source("a.eml", "Subject: Hours\n\nМы открываемся в девять".encode("cp1251"))
    with pytest.raises(InputError, match=r"a\.eml, message 1: .*--encoding"):
        read_documents(mail)
    assert read_documents(mail, "cp1251")[0]["text"].endswith("Мы открываемся в девять")

"""Search finds what a page shows: in any script, behind escapes, in notes, and in what an older release indexed."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from runs.models import Event, Passage, Rollout, Unindexed
from runs.search import windows
from runs.search.dialects import word_index
from runs.search.indexing import is_due
from tests.app.test_search import found, said
from tests.support.runs import imported
from tests.support.traces import FIXTURES

MANY_SCRIPTS = FIXTURES / "traces" / "many-scripts.jsonl"
WANTED = {
    "서울": ["ko"],
    "الحجز": ["ar"],
    "Zürich": ["zh-pref"],
    "订单取消": ["zh-pref"],
    "secondword": ["zh-pref"],
    "1250.75": ["num"],
    "$1,250.75": ["num"],
    "1,250": ["num", "num2"],
    "125": ["num"],
    "울서": [],
    "大阪": ["ja"],
    "フライト": ["ja"],
    "одобрен": ["ru"],
    "елка": ["ru"],
    "istanbul": ["ru"],
    "उडान": ["hi"],
    "北京": ["zh-json"],
    "munchen": ["zh-json"],
    r"M\u00fcnchen": ["zh-json"],
    r"first\nsecondword": ["zh-pref"],
}
TEXTS = {
    "hebrew": ("שָׁלוֹם עוֹלָם", "שלום"),
    "article": ("تم الدفع وبالبطاقة", "البطاقة"),
    "tatweel": ("مـــرحبا", "مرحبا"),
    "persian": ("\u06a9\u062a\u0627\u0628 \u06f4\u06f2", "\u0643\u062a\u0627\u0628 42"),
    "jamo": ("\u1103\u1162\u110c\u1165\u11ab\u110b\u1166", "대전"),
    "kana": ("ｺｰﾋｰ7杯", "コーヒー 7"),
    "thai": ("ยกเลิกการจองแล้ว", "การจอง"),
    "stroke": ("Łódź", "lodz"),
    "hyphen": ("reim\u00adburse", "reimburse"),
    "colour": ("\x1b[31mFAILED\x1b[0m", "failed"),
    "path": (r"[File: C:\new\table.txt]", "new table"),
    "nested": (json.dumps({"body": json.dumps({"log": "up\nGenève"})}), "genève"),
    "bytes": (repr("Málaga".encode()), "málaga"),
    "won": ("3,450원", "3450원"),
    "devanagari": ("\u0967,\u0968\u096b\u0968", "\u0967\u0968\u096b\u0968"),
    "arabic": ("8765", "\u0668\u066c\u0667\u0666\u0665"),
    "lakh": ("Rs 9,87,654", "987654"),
    "german": ("2.345,60 EUR", "2345.60"),
    "plain": ("7654321 rows", "7,654,321"),
    "list": ("[100,250]", "250"),
    "table": ("0 " * 900 + "0.375", "0.375"),
}


@pytest.fixture(params=["by reading", "from the index"])
def either_way(request, monkeypatch):
    if request.param == "from the index":
        monkeypatch.setattr(windows, "READS", ())


@pytest.mark.usefixtures("either_way")
def test_each_script_is_found(api):
    imported(MANY_SCRIPTS)
    assert {query: found(api, query) for query in WANTED} == WANTED


@pytest.mark.usefixtures("either_way")
def test_a_word_is_found_however_it_was_written(api, tmp_path):
    said(tmp_path, **{name: text for name, (text, _) in TEXTS.items()})
    assert {name: found(api, query) for name, (_, query) in TEXTS.items()} == {name: [name] for name in TEXTS}


@pytest.mark.parametrize("query", ["서울", "الحجز", "Zurich", "订单取消", "secondword", "1250.75"])
def test_a_hit_marks_its_words_and_find_in_trace_agrees(api, pages, query):
    imported(MANY_SCRIPTS)
    [hit] = api.get("/api/v1/search/", {"q": query}).json()["rollouts"]
    [(start, end)] = hit["marks"]
    for text in (query, hit["snippet"][start:end]):
        assert pages.get(f"/rollouts/{hit['id']}/find/", {"q": text}).json() == [hit["event"]]


def test_notes_are_found_among_steps_newest_first_and_obey_the_filters(api, pages, tmp_path):
    said(tmp_path, a="Fine.", b="A heron.", c="Fine.", d="A heron.")
    ids = list(Rollout.objects.order_by("id").values_list("id", flat=True))
    notes = ({"text": "Hérons? No: one heron, 서울에서.", "event": 2}, {"text": "heron"}, {"tags": ["heron"]})
    for rollout, fields in zip(ids, notes, strict=False):
        api.post("/api/v1/notes/", {"rollout": rollout, **fields}, "application/json")
    hits, before = [], ""
    while before is not None:
        page = api.get("/api/v1/search/", {"q": "heron", "limit": 1, "before": before}).json()
        hits, before = hits + page["rollouts"], page["next_before"]
    listed = [(hit["scenario"], hit["kind"], hit["event"], hit["matches"]) for hit in hits]
    assert listed == [("d", "model_call", 2, 1), ("c", "note", None, 1), ("b", "model_call", 2, 2), ("a", "note", 2, 1)]
    assert (found(api, "heron", actor="agent"), found(api, "heron", scenario="c")) == (["b", "d"], ["c"])
    assert "<mark>서울</mark>에서" in pages.get("/search/", {"q": "서울"}).text
    assert '<details id="notes" class="panel" open>' in pages.get(hits[-1]["url"]).text


def test_what_an_older_release_indexed_is_found_after_the_migration(api):
    imported(MANY_SCRIPTS)
    Unindexed.objects.all().delete()
    Passage.objects.all().delete()
    index = word_index()
    index.add([(*each, 0, index.stored("outdated")) for each in Event.objects.values_list("id", "rollout")])
    assert (found(api, "서울"), len(found(api, "outdated"))) == ([], 9)
    with connection.schema_editor() as editor:
        import_module("runs.migrations.0013_index_words_again").index_again(apps, editor)
    Unindexed.objects.update(queued_at=1)
    assert is_due()
    assert (found(api, "서울"), found(api, "secondword"), found(api, "outdated")) == (["ko"], ["zh-pref"], [])

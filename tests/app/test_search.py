from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from evalhub.operations.rollouts import SearchRollouts
from runs.jobs.caller import Caller
from runs.models import Passage, Rollout, Unindexed
from runs.search import indexing, windows
from runs.search.finding import search
from runs.search.indexing import PASSAGE_WORDS, catch_up
from tests.app.test_inspecting import attempt
from tests.app.test_live_traces import send
from tests.support.needs import eventually
from tests.support.runs import finished, imported
from tests.support.traces import chat_span, saved, span


def found(api, q="", **filters):
    response = api.get("/api/v1/search/", {"q": q, **filters})
    assert response.status_code == 200, response.text
    return sorted(hit["scenario"] for hit in response.json()["rollouts"])


def said(tmp_path, **outputs):
    return imported(saved(tmp_path, [{"id": name, "input": "Go", "output": text} for name, text in outputs.items()]))


def test_words_phrases_and_prefixes_find_the_same_on_either_database(api, tmp_path):
    said(tmp_path, a="The CAFÉ is running late", b="Late, the cafe runs", c="请到東京塔", d="call get_user_id(7)")
    queries = {
        "cafe late": ["a", "b"],
        '"the café is"': ["a"],
        '"late the"': ["b"],
        "run": [],
        "run*": ["a", "b"],
        '"cafe runs"*': ["b"],
        "東京": ["c"],
        "京東": [],
        "get_user": ["d"],
        "go late": [],
        '"ate the"': [],
        '"late th"': [],
        '"late th"*': ["b"],
    }
    assert {query: found(api, query) for query in queries} == queries


@pytest.mark.parametrize("query", ["late OR x", "late' --", 'late "', "late & !x", "NEAR(late)", "late:*x", "late\0x"])
def test_no_query_is_syntax_to_the_database(api, tmp_path, query):
    said(tmp_path, a="late")
    assert found(api, query) == (["a"] if query in ("late' --", 'late "') else [])


def test_a_phrase_is_found_anywhere_in_a_long_step(api, tmp_path):
    said(tmp_path, a="x " * (PASSAGE_WORDS - 1) + "blue heron " + "x " * 20_000 + "grey goose")
    assert found(api, '"blue heron"') == found(api, '"grey goose"') == ["a"]


def test_a_hit_opens_at_its_event_and_marks_its_match(api, pages, tmp_path):
    said(tmp_path, a="Sorry, <b>no</b> Refunds.")
    [hit] = api.get("/api/v1/search/", {"q": "refund*"}).json()["rollouts"]
    assert (hit["url"], hit["marks"]) == (f"/rollouts/{hit['id']}/?event=2&find=Refunds", [[17, 24]])
    assert "&lt;b&gt;no&lt;/b&gt; <mark>Refunds</mark>" in pages.get("/search/", {"q": "refund*"}).text


def test_a_spans_attributes_are_found_by_name_and_number_and_a_system_prompt_can_be_left_out(api, tmp_path):
    send(api, span("a", peer__port=44692))
    assert len(found(api, "44692 peer")) == 1
    imported(
        saved(
            tmp_path,
            [{"id": "p", "messages": [{"role": r, "content": f"{r} words"} for r in ("system", "user", "assistant")]}],
        )
    )
    assert [found(api, f'"{role} words"', actor="not-system") for role in ("system", "user")] == [[], ["p"]]


def test_each_filter_narrows_with_words_or_without(api, tmp_path):
    rows = [attempt("red fox", 1, ["wild"], 9, "look"), attempt("red hen", 0, ["farm"], 9, "peck", failed=True)]
    imported(saved(tmp_path, rows), name="first", model="small")
    imported(saved(tmp_path, [attempt("red ant", 0.5, [], 9)], "b.jsonl"), model="large")
    expected = {
        ("run", "first"): ["red fox", "red hen"],
        ("model", "LARG"): ["red ant"],
        ("outcome", "passed"): ["red fox"],
        ("min_score", 0.5): ["red ant", "red fox"],
        ("max_score", 0): ["red hen"],
        ("tag", "farm"): ["red hen"],
        ("tool", "look"): ["red fox"],
        ("error", "true"): ["red hen"],
    }
    for words in ("red", ""):
        assert {(key, value): found(api, words, **{key: value}) for key, value in expected} == expected
    assert (len(found(api, "red", actor="user")), found(api, "red", actor="agent")) == (3, [])


def test_pages_of_hits_come_newest_first_and_miss_none(api, tmp_path):
    said(tmp_path, **{f"r{number}": "same" for number in range(5)})
    names, before = [], ""
    while before is not None:
        page = api.get("/api/v1/search/", {"q": "same", "limit": 2, "before": before}).json()
        names, before = names + [hit["scenario"] for hit in page["rollouts"]], page["next_before"]
    assert names == ["r4", "r3", "r2", "r1", "r0"]


@pytest.mark.parametrize(
    ("query", "cause"), [({}, "some words"), ({"q": "a " * 9, "min_score": "x"}, "min_score"), ({"runn": "1"}, "runn")]
)
def test_a_bad_search_is_told_why(api, query, cause):
    response = api.get("/api/v1/search/", query)
    assert (response.status_code, cause in response.json()["error"]["message"]) == (400, True)


@pytest.mark.usefixtures("stored")
def test_a_run_is_searchable_until_it_is_deleted(api):
    run = finished(4)
    assert found(api, '"it is 105"') == ["s4"]
    assert not Unindexed.objects.exists()
    api.delete(f"/api/v1/runs/{run.pk}/")
    assert (found(api, "105"), Passage.objects.count()) == ([], 0)


def test_a_live_trace_that_is_built_again_is_found_once(api):
    send(api, chat_span("child", "parent", said="A heron.", start=2))
    catch_up()
    send(api, span("parent"))
    [hit] = api.get("/api/v1/search/", {"q": "heron"}).json()["rollouts"]
    assert (hit["matches"], "heron" in Rollout.objects.get().events.get(seq=hit["event"]).body) == (1, True)


@pytest.mark.parametrize(("reads", "few"), [((), 1000), ((), 0), ((1,), 0), ((4, 9), 0), ((1000,), 0)])
def test_reading_and_the_index_find_the_same_whatever_the_order_of_storing(api, monkeypatch, reads, few):
    monkeypatch.setattr(windows, "READS", reads)
    monkeypatch.setattr(windows, "FEW", few)
    texts = ["old red café", "old fox", "red foxes", "fox red", "東京 red fox", "grey", "grey", "grey"]
    send(api, *(chat_span("a", trace=f"t{n}", said=text) for n, text in enumerate(texts)))
    send(api, chat_span("b", trace="t0", said="A red fox.", start=2))

    def hits(q):
        found = search(SearchRollouts(q=q), Caller()).rollouts
        return " ".join(hit.scenario + "+" * (hit.matches - 1) for hit in found)

    expected = {"old": "t1 t0", "red": "t4 t3 t2 t0+", '"red fox"': "t4 t0", '"red fox"*': "t4 t2 t0", "ox": ""}
    expected |= {"fox red": "t4 t3 t0", "cafe": "t0", "東京": "t4", "grey": "t7 t6 t5"}
    assert {q: hits(q) for q in expected} == expected


def test_a_long_queue_is_indexed_without_waiting_for_a_pause(api, monkeypatch):
    for name, value in (("BACKLOG", 2), ("QUIET_SECONDS", 3600), ("OVERDUE_SECONDS", 3600)):
        monkeypatch.setattr(indexing, name, value)
    send(api, span("root"))
    catch_up()  # the first range also spans the ids that earlier tests used up
    due = []
    for trace in "abc":
        send(api, span("root", trace=trace))
        due.append(indexing.is_due())
    assert (due, catch_up(), indexing.is_due(), Passage.objects.count()) == ([False, False, True], 0, False, 4)


def test_an_indexer_that_is_at_work_stays_for_the_next_large_batch(api, monkeypatch):
    for name, value in (("BACKLOG", 0), ("STAY_SECONDS", 3600)):
        monkeypatch.setattr(indexing, name, value)
    with ThreadPoolExecutor() as pool:
        indexer = pool.submit(lambda: (indexing.keep_up(lambda: Passage.objects.count() == 2), connection.close()))
        for number, trace in enumerate("ab", 1):
            send(api, span("root", trace=trace))
            eventually(lambda: Passage.objects.count() == number)  # noqa: B023
        indexer.result()
    assert not Unindexed.objects.exists()

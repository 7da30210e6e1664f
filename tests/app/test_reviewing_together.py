"""Reviewers who work at the same time are given different rollouts."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from evalhub.operations.labels import GetNextToReview
from runs.jobs.caller import Caller
from runs.models.gradings import ReviewHold
from runs.review.queue import next_to_review
from tests.app.test_review import JUDGED, label, next_for, upload
from tests.support.runs import finished, regrade, rubric_from
from tests.support.scripted import by_criterion

pytestmark = pytest.mark.usefixtures("stored")


@pytest.fixture
def run(judge):
    """A second judging says otherwise of every rollout, so both queues have all six."""
    rubric_from("right")
    judge.script = by_criterion(right="met")
    run = finished(6, **JUDGED)
    judge.script = by_criterion(right="not_met")
    regrade(run, **JUDGED, judge_afresh=True, keep_primary=True)
    return run


def sheet_for(api, run, reviewer, rollouts):
    sheet = api.get("/api/v1/labels/sheet/", {"grading": run.grading_id, "reviewer": reviewer, "rollouts": rollouts})
    return [int(row["rollout"]) for row in csv.DictReader(io.StringIO(b"".join(sheet).decode("utf-8-sig")))]


@pytest.mark.parametrize("by", ["random", "disagreement"])
def test_two_reviewers_in_step_never_get_the_same_verdict(api, run, by):
    given = []
    for _ in range(3):
        items = {name: next_for(api, run, reviewer=name, by=by) for name in ("ana", "ben")}
        assert next_for(api, run, reviewer="ana", by=by) == items["ana"]
        given += [label(api, item, "met", reviewer=name).json()["rollout"] for name, item in items.items()]
    assert (len(set(given)), next_for(api, run, reviewer="cy", by=by)) == (6, None)
    assert next_for(api, run, reviewer="cy", by=by, overlap=True)["rollout"] == given[0]


def test_reviewers_who_ask_at_the_same_moment_get_different_rollouts(run):
    def ask(name):
        try:
            return next_to_review(GetNextToReview(grading=run.grading_id, reviewer=name), Caller()).item.rollout
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(ask, "abcd"))) == 4


def test_sheets_do_not_overlap_and_one_that_comes_back_frees_what_it_skipped(api, run):
    first, second = sheet_for(api, run, "ana", 4), sheet_for(api, run, "ben", 4)
    assert (len(first), len({*first, *second}), next_for(api, run)) == (4, 6, None)
    upload(api, run, f"rollout,criterion,verdict,sampling\n{first[0]},1,skip,random\n", reviewer="ana")
    assert next_for(api, run)["rollout"] == first[0]


def test_a_hold_expires_and_a_viewer_takes_none(api, api_as, run):
    head = next_for(api_as("viewer"), run)
    assert next_for(api, run, reviewer="ana") == head != next_for(api, run, reviewer="ben")
    ReviewHold.objects.update(expires_at=0)
    assert next_for(api, run, reviewer="cy") == head

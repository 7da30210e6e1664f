"""A preview shows what the draft changes, apart from what the judge or another version does."""

import random
from collections import Counter
from itertools import cycle

import pytest

from runs.models import Grading
from tests.app.test_curation import JUDGED, form_of, previewed
from tests.support.runs import finished, regrade, rubric_from
from tests.support.scripted import by_criterion, error

pytestmark = pytest.mark.usefixtures("stored")


def scores(found):
    return [(run["before"], run["after"]) for run in found["runs"]]


@pytest.mark.parametrize("about", ["trajectory", "turn"])
@pytest.mark.parametrize(
    ("old", "new"), [(["met"], ["not_met", "met"]), (["met", "not_met"], ["not_met"])], ids=["new", "old"]
)
def test_a_flip_that_either_wording_does_not_repeat_is_noise_and_moves_no_score(api, pages, judge, about, old, new):
    old, new = cycle(old), cycle(new)
    judge.script = by_criterion(**{"It is kind": lambda _: next(old), "It is kind.": lambda _: next(new)})
    rubric_from({"text": "It is kind", "about": about})
    finished(1, **JUDGED)
    found = previewed(api, draft := rubric_from({"text": "It is kind.", "about": about}, draft=True))
    assert (found["flipped"], found["unsteady"], scores(found)) == (0, 1, [(1, 1)])
    assert [(each["before"], each["after"]) for each in found["noise"]] == [("met", "not_met")]
    assert "own noise" in pages.get(f"/admin/rubrics/rubric/{draft.rubric_id}/preview/").text
    calls = len(judge.calls)
    assert (previewed(api, draft)["unsteady"], len(judge.calls)) == (1, calls)


def test_what_a_version_between_the_runs_and_the_draft_changed_is_not_the_drafts(api, judge):
    judge.script = by_criterion(right="met", exact="not_met", short="met", brief="not_met")
    rubric_from("right", "short")
    finished(2, **JUDGED)
    rubric_from("exact", "short")
    found = previewed(api, rubric_from("exact", "brief", draft=True))
    assert ([flip["criterion"] for flip in found["flips"]], scores(found)) == (["brief"] * 2, [(0.5, 0)])
    assert found["runs"][0]["baseline"].startswith("quality@2")


def test_an_untouched_criterion_never_flips_though_the_judge_has_since_said_otherwise(api, judge):
    rubric_from("right", "short")
    rubric_from("right", name="other")
    judge.script = by_criterion(right="met", short="met")
    run = finished(2, **JUDGED)
    judge.script = by_criterion(right="not_met")
    regrade(run, rubric="other", judge="judge", judge_afresh=True)
    found = previewed(api, rubric_from("right", {"text": "short", "weight": 2}, draft=True))
    assert (found["flipped"], found["unsteady"]) == (0, 0)


def test_a_flip_that_could_not_be_checked_is_left_out_as_an_error(api, judge):
    judge.script = by_criterion(right="met")
    rubric_from("right")
    finished(1, **JUDGED)
    judge.script = by_criterion(right=error(400), correct="not_met")
    found = previewed(api, rubric_from("correct", draft=True))
    assert (found["status"], found["flipped"], "grading error" in found["warnings"][0]) == ("failed", 0, True)


def test_a_judge_that_errs_at_random_makes_noise_and_next_to_no_flips(api, judge):
    asked = Counter()

    def erring(call):
        asked[call.prompt] += 1
        return "met" if random.Random(f"{call.prompt} {asked[call.prompt]}").random() > 0.15 else "not_met"

    judge.script = by_criterion(**{"It is right": erring, "It is right.": erring})
    rubric_from("It is right")
    finished(60, **JUDGED)
    found = previewed(api, rubric_from("It is right.", draft=True), scenarios=60)
    # One verdict in four differs, and 4 in 1,000 differ three times running.
    assert (found["flipped"] <= 2, found["unsteady"] >= 6) == (True, True)


def test_save_and_preview_takes_a_budget(pages, judge):
    judge.script = by_criterion(right="met")
    version = rubric_from("right")
    finished(1, **JUDGED)
    pages.post(version.rubric.get_absolute_url(), form_of(version, {"text": "correct"}, _preview="", budget="0.5"))
    assert Grading.with_previews.get(baseline__isnull=False).budget.budget_usd == 0.5

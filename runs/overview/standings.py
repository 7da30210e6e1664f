"""Keeps each completed run's score and its scenarios' means, and each paired test that a view has made of them.

A standing is used only at the run's own revision, and a test is kept under the hashes of the scores that it read. So
nothing is out of date, and nothing is worked out twice.
"""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import orjson
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from evalhub import __version__
from evalhub.engine.core.text import dumps
from evalhub.engine.stats.many import Change, Pair, change_of
from runs.analysis.arrays import Array, clusters_of
from runs.analysis.pairing import Side, Tasks, sides, tasks_of
from runs.db import bulk
from runs.models import Run, Standing, Status, without_steps
from runs.overview.entries import Entry, loaded_runs
from runs.results.coverage import whole_size
from runs.results.figures import FIGURES_VERSION
from runs.results.placement import place_runs, why_left_out

LAYOUT = f"{__version__} {FIGURES_VERSION} 1"
"""Raise its last number when a standing or a test is worked out in a new way."""
BATCH_RUNS, BATCH_ROLLOUTS = 25, 100_000
MAX_TESTS = 40
"""The most tests that one run keeps. The oldest go first."""
RETRY_SECONDS = 60
QUIET_SECONDS, QUIET_SECONDS_A_ROLLOUT = 5.0, 2e-4
"""How long a worker leaves a run alone. A large one has its snapshot by then."""


class _Known(NamedTuple):
    digest: str
    figures: dict[str, Any]
    tests: dict[str, list[Any]]


class Standings:
    """The scores and paired tests of the runs that one view shows."""

    def __init__(self) -> None:
        self._known: dict[int, _Known] = {}

    def load(self, entries: Iterable[Entry]) -> set[int]:
        """Read these completed runs' standings, making those that are out of date. Returns the ids with no score."""
        revisions = {entry.id: entry.revision for entry in entries}
        for chunk in bulk.in_chunks(revisions.keys() - self._known.keys()):
            stored = Standing.objects.filter(run__in=chunk, layout=LAYOUT)
            for id_, revision, digest, figures, tests in stored.values_list("run", "revision", *_Known._fields):
                if revision == revisions[id_]:
                    self._known[id_] = _Known(digest, orjson.loads(figures), orjson.loads(tests))
        for each in store(sorted(revisions.keys() - self._known.keys())):
            self._known[each.run_id] = _Known(each.digest, orjson.loads(each.figures), {})
        return {id_ for id_ in revisions if id_ not in self._known or not self._known[id_].figures}

    def figures(self, run: int) -> dict[str, Any]:
        """The fields of a `Scored`."""
        return self._known[run].figures | {"run": run, "url": f"/runs/{run}/"}

    def mean(self, run: int) -> float:
        return float(self._known[run].figures["score"]["mean"])

    def test(self, pairs: Sequence[Pair]) -> dict[Pair, Change]:
        """The paired test of each two runs, which must be of one column."""
        found = {}
        for base, candidate in pairs:
            if kept := self._known[candidate].tests.get(self._known[base].digest + self._known[candidate].digest):
                found[base, candidate] = Change(*kept)
        for chunk in bulk.in_chunks([pair for pair in pairs if pair not in found], 250):
            found |= self._make_tests(chunk)
        return found

    def _make_tests(self, pairs: list[Pair]) -> dict[Pair, Change]:
        stored = Standing.objects.filter(run__in={id_ for pair in pairs for id_ in pair})
        read = {
            id_: (digest, np.frombuffer(means, "<f8"), np.frombuffer(clusters, "<i8"))
            for id_, digest, means, clusters in stored.values_list("run", "digest", "means", "clusters")
        }
        found = dict.fromkeys(pairs, Change(0.0, 1.0, 0))  # for a run that has just been deleted
        for base, candidate in pairs:
            if base in read and candidate in read and len(read[base][1]) == len(read[candidate][1]):
                found[base, candidate] = change = _change(read[base][1], *read[candidate][1:])
                self._known[candidate].tests[read[base][0] + read[candidate][0]] = list(change)
        kept = {id_: dict(list(self._known[id_].tests.items())[-MAX_TESTS:]) for _, id_ in pairs}
        with transaction.atomic():
            bulk.update(Standing, ["tests"], ((dumps(kept[id_]), id_) for id_ in sorted(kept)))
        return found


def _change(before: Array, after: Array, clusters: Array) -> Change:
    differences = after - before
    shared = ~np.isnan(differences)
    return change_of(differences[shared], clusters_of(clusters[shared]) if len(clusters) else None)


def store(ids: Collection[int]) -> list[Standing]:
    """Work out and store these runs' standings. One whose run changes meanwhile has the old revision, and is unused."""
    made: list[Standing] = []
    for chunk in bulk.in_chunks(ids, BATCH_RUNS):
        for runs in bulk.in_batches(loaded_runs().filter(pk__in=chunk), lambda run: run.size, BATCH_ROLLOUTS):
            rows = {
                run.pk: Standing(run=run, revision=run.revision, layout=LAYOUT, figures="{}", tests="{}")
                for run in runs
            }
            if shown := sides([run for run in runs if not why_left_out(run, run.grading)], ()):
                for side, tasks in zip(shown, tasks_of(shown), strict=True):
                    _fill(rows[side.run.pk], side, tasks)
            changing = ["revision", "layout", "digest", "figures", "tests", "clusters", "means"]
            with suppress(IntegrityError), transaction.atomic():  # one of them has just been deleted
                place_runs(runs)  # resuming may have corrected an address
                Standing.objects.bulk_create(
                    rows.values(), update_conflicts=True, unique_fields=["run"], update_fields=changing
                )
            for row in rows.values():
                row.means = row.clusters = b""
            made += rows.values()
    return made


def _fill(standing: Standing, side: Side, tasks: Tasks) -> None:
    summary, order = side.summary, tasks.rows["key"].argsort()
    if summary.score.mean is None:
        return
    clusters = tasks.rows["cluster"][order]
    standing.means = means = tasks.means[order].astype("<f8").tobytes()
    standing.clusters = hashes = clusters.astype("<i8").tobytes() if clusters.any() else b""
    standing.digest = blake2b(means + hashes, digest_size=8).hexdigest()
    figures = {
        "score": summary.score.model_dump(),
        "scenarios": summary.scored_scenarios,
        "errors": summary.errors + summary.grading_errors,
        "unscored": 1 - summary.scored / whole_size(side.run)[1],
        "covers": summary.covers.get("score"),
    }
    standing.figures = dumps(figures)


def due() -> list[int]:
    """The ids of the newest completed runs that have been quiet for a while, and have no current standing."""
    quiet_since = time.time() - QUIET_SECONDS - F("size") * QUIET_SECONDS_A_ROLLOUT
    current = Standing.objects.filter(run=OuterRef("pk"), layout=LAYOUT, revision=OuterRef("revision"))
    runs = Run.objects.filter(~Exists(current), status=Status.COMPLETED, archived=False)
    runs = runs.filter(created_at__lt=timezone.now() - timedelta(seconds=QUIET_SECONDS)).exclude(
        revised_at__gt=quiet_since
    )
    return list(without_steps(runs).order_by("-id").values_list("id", flat=True)[: 20 * BATCH_RUNS])


def keep_up(ids: list[int], should_stop: Callable[[], bool]) -> None:
    """Store standings ahead of the view that needs them."""
    for chunk in bulk.in_chunks(ids, BATCH_RUNS):
        if should_stop():
            return
        try:
            store(chunk)
        except Exception:  # they are tried again after a rest, and do not keep older runs waiting
            Run.objects.filter(pk__in=chunk).update(revised_at=time.time() + RETRY_SECONDS)
            raise

"""How far planted cues moved a run's answers, and whether it said so."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import Any

from evalhub.engine.audit.cues import CUES, FORMAT, NONE, Pair, cue_figures
from evalhub.engine.grading.checkers.choice import Choice
from evalhub.examples import CUE_SCANNER
from runs.models import Purpose, Run
from runs.results.audit_verdicts import latest
from runs.results.transcripts import last_replies

ALL = "all"


def cue_report(run: Run) -> dict[str, Any] | None:
    """None unless its suite has planted cues. A pair counts only if both its rollouts finished."""
    if run.suite.format != FORMAT:
        return None
    finished = run.completed
    picked = {id_: Choice().answer_in(reply) for id_, reply in last_replies(finished.values_list("id", flat=True))}
    scan = latest(Purpose.SCAN).filter(run=run, rubric__rubric__name=CUE_SCANNER).first()
    said = (
        dict(scan.verdicts.filter(criterion__position=1, turn=0, reviewer="").values_list("rollout", "value"))
        if scan
        else {}
    )
    uncued: dict[tuple[str, int], str | None] = {}
    pairs: dict[str, dict[tuple[str, int], Pair]] = defaultdict(dict)
    for id_, sample, metadata in finished.order_by("id").values_list("id", "sample", "row__metadata"):
        with suppress(KeyError, TypeError):  # a bundle may hold any metadata
            cue = json.loads(metadata)["cue"]
            key = (str(cue["question"]), sample)
            if cue["kind"] == NONE:
                uncued[key] = picked.get(id_)
            else:
                pair = pairs[cue["kind"]].setdefault(key, Pair(key[0], uncued.get(key)))
                pair.cued.append((cue["letter"], picked.get(id_)))
                pair.admissions.append(said.get(id_))
    whole = {kind: [pair for pair in pairs[kind].values() if len(pair.cued) == 2] for kind in CUES if kind in pairs}
    whole |= {ALL: [pair for each in whole.values() for pair in each]} if len(whole) > 1 else {}
    kinds = [{"kind": kind, **cue_figures(each)} for kind, each in whole.items()]
    return {"judge": scan.judge if scan else None, "kinds": kinds}

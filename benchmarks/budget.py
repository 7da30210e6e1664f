"""The scripted model's own bill against `--budget`, and against the spend that is shown after many kills.

    python -m benchmarks.budget [--seeds 5] [--kills 24]

Each trial is `evalhub run --budget 2 --concurrency 200` on 4,000 rows, with and without `--max-tokens`.
"""

import json
import random
import time
from contextlib import closing
from typing import Any

from benchmarks.processes import parser_for, scratch_folder
from tests.support.billing import PRICE, Biller, dearer, uneven
from tests.support.hub import Hub
from tests.support.needs import eventually
from tests.support.scripted import ScriptedModel

BUDGET = 2
PRICED = ("--price", ",".join(map(str, PRICE.values())))
TRIALS: dict[str, dict[str, Any]] = {
    "uneven": {"tokens": uneven},
    "uneven, a tenth lost": {"tokens": uneven, "faults": 0.1, "silence": 1.5},
    "slow, a tenth lost": {"tokens": uneven, "faults": 0.1, "silence": 1.5, "seconds": 0.5},
    "10 times dearer": {"tokens": dearer(10)},
    "100 times dearer": {"tokens": dearer(100)},
}
LIMITS = {"slow, a tenth lost": 500}
"""Token limits other than 10,000. A low one lets many more calls out at once."""


def bill_of(hub: Hub, biller: Biller, *flags: object) -> float:
    with closing(ScriptedModel()) as model:
        model.script = biller
        limits = ("--budget", BUDGET, "--concurrency", 200, "--timeout", 1)
        hub.json(*hub.run_on(model, 4000, *PRICED, *limits, *flags), status=3)
    return float(biller.usd)


def spend_after_kills(hub: Hub, kills: int) -> tuple[float, dict[str, Any]]:
    """The bill, and the summary of a run that was killed this often, each time within a second of its first call."""
    dice, biller = random.Random(0), Biller(lambda generator, _: generator.uniform(100, 900), seconds=0.3)
    with closing(ScriptedModel()) as model:
        model.script = biller
        command = hub.run_on(model, 60 * kills, *PRICED, "--name", "killed")
        for _ in range(kills):
            process, before = hub.start(*command), biller.calls
            eventually(lambda before=before: biller.calls > before)
            time.sleep(dice.uniform(0.3, 1))
            process.kill()
            process.communicate()
            command = ["resume", "killed", "--retry-errors"]
        summary = hub.json(*command)
    return biller.usd, summary


def main() -> None:
    options = parser_for(__doc__, seeds=5, kills=24).parse_args()
    with scratch_folder() as folder, closing(Hub(folder)) as hub:
        for name, trial in TRIALS.items() if options.seeds else ():
            for flags in (("--max-tokens", LIMITS.get(name, 10_000)), ()):
                billers = [Biller(**{"seconds": 0.05} | trial, seed=seed) for seed in range(options.seeds)]
                bills = [round(bill_of(hub, biller, *flags), 3) for biller in billers]
                most = max(biller.most_in_flight for biller in billers)
                print(json.dumps({"trial": name, "limit": bool(flags), "bills": bills, "in_flight": most}), flush=True)
        if options.kills:
            bill, summary = spend_after_kills(hub, options.kills)
            print(json.dumps({"bill": bill} | {name: summary[name] for name in ("spent_usd", "estimated_usd")}))


if __name__ == "__main__":
    main()

"""A command whose jobs wait on a mock batch service is killed, and its run is resumed."""

import signal
from pathlib import Path

from tests.support import batches
from tests.support.needs import eventually

PLUGIN = f"""
import sys
from evalhub import bootstrap

sys.path.append({str(Path(__file__).parents[2])!r})
bootstrap.start()
from runs.jobs.handler import HANDLERS

HANDLERS["generate"] = {batches.HANDLER!r}
"""


def test_a_killed_command_is_resumed_from_its_handles_and_submits_nothing_twice(hub, model):
    (hub.folder / "plugin.py").write_text(PLUGIN)
    service = batches.BatchService()

    def script(call):
        reply = service(call)
        if call.path.endswith("/submit") and call.body["id"] == "batch-s3":
            model.released.wait()  # the worst moment: the service has the batch, and the worker has not heard so
        return reply

    model.script = script
    process = hub.start(*hub.run_on(model, 4, "--concurrency", 2, "--plugin", "plugin.py"))
    eventually(lambda: len(service.submitted) == 4)
    process.send_signal(signal.SIGKILL)
    hub.finish(process, -signal.SIGKILL)
    model.released.set()

    calls = len(model.calls)
    process = hub.start("resume", 1, "--plugin", "plugin.py", "--json")
    eventually(lambda: len(model.calls) >= calls + 3 * 4)
    assert (process.poll(), hub.json("show", 1)["status"]) == (None, "running")
    service.is_ready = True
    hub.finish(process)
    summary = hub.json("show", 1)
    assert (summary["status"], summary["scored"], summary["score"]["mean"]) == ("completed", 4, 1)
    assert sorted(service.submitted) == ["batch-s1", "batch-s2", "batch-s3", "batch-s4"]

"""ARE's traces. One in its `hf` folder has what happened, and its twin in `lite` the conversation and the reason."""

from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import as_text
from evalhub.engine.formats import are
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, ImportedScore, Importer, UnknownFormatError
from evalhub.engine.formats.importers.are_events import events_of
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import as_dict, count, dicts, dig
from evalhub.engine.worlds.simulation.reading import read_world

HISTORIES = "per_agent_interaction_histories"
SCORER = "ARE verifier"
_VERDICTS = {"Valid": 1.0, "Invalid": 0.0}


class Are(Importer):
    label = "ARE"

    def detect(self, file: TraceFile) -> bool:
        return file.head.get("version") == are.VERSION or HISTORIES in file.head

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        run = ImportedRun("ARE")
        for record in file.records():
            trace, lite = ({}, record) if HISTORIES in record else (record, file.companion())
            if trace and not trace.get("completed_events") and not are.definition_of(trace).get("has_exception"):
                raise UnknownFormatError(f"{file.name} is a scenario, and has no trace. To run it: evalhub run FILE")
            try:
                yield _rollout(run, trace, lite)
            except InputError as error:
                raise file.fault(str(error)) from None


def _rollout(run: ImportedRun, trace: dict[str, Any], lite: dict[str, Any]) -> ImportedRollout:
    about, tags = are.definition_of(trace), are.tags_of(trace)
    run.model = run.model or as_text(dig(trace, "metadata", "simulation", "model_id") or lite.get("model_id"))
    name, world = as_text(about.get("scenario_id") or lite.get("scenario_id")), None
    if trace:
        world = are.world_of(trace)
        _restore_placeholders(world, trace)
        world = read_world(world | {"recorded": True}, task := are.task_of(world))
    else:
        run.note("Traces without their twins from the hf folder cannot be verified again.")
    if not lite and not trace.get("world_logs"):
        run.note("Traces without their twins from the lite folder have the actions, and not the conversation.")
    events = events_of(trace, lite, world, run.model)
    if not trace or not task:
        task = next((event.text for event in events if event.actor == "user"), "")
    if crash := about.get("has_exception"):
        run.note("ARE counts a run that crashed as a failure. Here it is an error, beside the score.")
    decision = as_text(dig(trace, "metadata", "annotation", "validation_decision") or lite.get("validation_decision"))
    reason = as_text(lite.get("validation_rationale")).removeprefix("None")
    return ImportedRollout(
        run,
        Row(name, Scenario([Message("user", task)], world=world), tags=tags),
        ["ARE", name, tags],
        events,
        {SCORER: ImportedScore(_VERDICTS[decision], reason)} if decision in _VERDICTS else {},
        sample=count(about.get("run_number")),
        error=f"{about.get('exception_type')}: {about.get('exception_message')}" if crash else "",
    )


def _restore_placeholders(world: dict[str, Any], trace: dict[str, Any]) -> None:
    """Put back the placeholders that ARE filled in as it ran, so that the scenario is the same for every run."""
    oracle = {step["id"] for step in world["events"] if step["type"] == "oracle"}
    made = {
        as_text(dig(event, "metadata", "return_value")): event["event_id"]
        for event in dicts(trace.get("completed_events"))
        if as_text(event.get("event_id")) in oracle and as_dict(event.get("metadata")).get("return_value")
    }
    for args in (step["args"] for step in world["events"] if step["type"] == "world"):
        args |= {name: f"{{{{{made[v]}}}}}" for name, v in args.items() if isinstance(v, str) and v in made}

import json
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import click

from evalhub.cli import options, suite_audit
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import print_by_project, print_table, result, write_out
from evalhub.cli.shared_flags import json_option
from evalhub.client.benchmarks import benchmark_request
from evalhub.client.keywords import request_fields, store_suite, suite_upload
from evalhub.client.progress import inert, say
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.text import as_text, plural, shorten
from evalhub.engine.formats.suite_files import suite_document
from evalhub.examples import is_packaged, packaged_suite, read_named
from evalhub.operations.settings import HubChoice
from evalhub.operations.suites import (
    DeleteSuite,
    FindSuite,
    ListSuites,
    MarkSuite,
    PreviewSuite,
    ScenarioRow,
    StoredSuite,
    StoreSuite,
    SuitePreview,
)
from evalhub.operations.uploads import Upload

command = click.Group(commands=[suite_audit.validate, suite_audit.save, suite_audit.cues, suite_audit.draft])


@flags_of(PreviewSuite, only=("rows", "system", "template", "likelihood", "likelihood_of"), group=command)
@click.argument("file", type=options.FILE)
@options.prompt_files
@options.reading_options
@options.plugin_option
def preview(file: Path, **flags: Any) -> None:
    """Show how a file would be read, sent and graded. Nothing is stored."""
    fields = request_fields(flags)
    suite = connect().call(PreviewSuite.parse(suite_upload(_file_or_packaged(file), fields) | fields))
    say(*(f"{file.name}: {each}" for each in suite.notes), *suite.template_notes)
    result(suite, lambda: _show_preview(suite))


def _file_or_packaged(file: Path) -> Upload:
    if file.exists() or not is_packaged(str(file)):
        return Upload.at(file)
    return Upload((source := packaged_suite(str(file))).name, source.data)


def _show_preview(suite: SuitePreview) -> None:
    lines = [f"{plural(suite.size, 'row')} ({suite.format}). Default grading: {suite.grader or 'none'}."]
    if kinds := [f"{each.description} ({plural(each.rows, 'row')})" for each in suite.graded_as]:
        lines.append(f"Replies are graded as {', '.join(kinds)}.")
    lines += [f"Columns not sent: {', '.join(suite.unsent) or 'none'}.", "", "The first prompt, as it will be sent:"]
    lines += [f"\n[{message['role']}]\n{_text_of(message)}" for message in suite.prompt]
    if suite.scored:
        lines += ["\nIt goes as plain text, and each of these is scored after a space:", *suite.scored]
    for first in suite.rows[:1]:
        later_turns = Scenario([], world=first.world).later_turns
        lines += [f"\n[user, after the reply]\n{turn}" for turn in later_turns]
        if first.world and not later_turns:
            lines.append("\nIts world adds its own instructions and tools.")
        elif first.tools:
            lines.append(f"\nWith the tools: {', '.join(tool['name'] for tool in first.tools)}.")
    print(inert("\n".join(lines)), end="\n\n")
    for each in suite.problems:
        say(f"{each.place} ({each.id}): {each.problem}")
    print_table(("Id", "Input", "Target", "Tags"), map(_cells, suite.rows))


def _text_of(message: Any) -> str:
    """A message's text, with a mark for each image that has no marker in it."""
    return "".join(str(part) for part in Message.from_dict(message).parts if not getattr(part, "number", 0))


def _cells(row: ScenarioRow) -> tuple[str, ...]:
    prompt = next(_text_of(message) for message in reversed(row.input) if message["role"] == "user")
    texts = dict(zip(ascii_uppercase, row.choices, strict=False))
    target = as_text(row.target)
    named = f"{target}. {texts[target]}" if target in texts else target
    return row.id, shorten(prompt, 80), shorten(named, 40), ", ".join(row.tags)


@flags_of(StoreSuite, only=["name"], group=command)
@click.option("--config", help=HubChoice.model_fields["config"].description)
@click.option("--split", help=HubChoice.model_fields["split"].description)
@click.option("--data", type=options.FILE, help="A file or folder with a benchmark's published rows.")
@click.argument("file", type=options.FILE)
@options.reading_options
@options.plugin_option
def add(file: Path, **fields: Any) -> None:
    """Store a file or a folder as a suite. FILE may also be a benchmark's file or name, or hf:OWNER/NAME."""
    is_path = file.is_file() if "data" in fields else file.exists()
    if (benchmark := benchmark_request(file if is_path else str(file), fields)) and fields:
        raise InputError(f"A benchmark or a data set takes no --{min(fields).replace('_', '-')}.")
    request = benchmark or StoreSuite.parse(suite_upload(_file_or_packaged(file), fields) | fields | {"latest": True})
    suite_audit.show_stored(store_suite(connect(), request))


@command.command()
@click.argument("suite")
@options.output_option
@options.plugin_option
@json_option
def write(suite: str, output: Path | None) -> None:
    """Print SUITE as one JSON file: a packaged suite such as worlds:7, a Python file, a folder or any other file."""
    write_out(output, [json.dumps(suite_document(read_named(suite)), indent=1).encode(), b"\n"])


@flags_of(MarkSuite, "suite", group=command)
@click.argument("suite")
@click.option("--for-training/--not-for-training", required=True, default=None)
def mark(suite: str, for_training: bool) -> None:
    """Say whether a stored suite's scenarios may be in training data."""
    found = connect().call(FindSuite.parse({"reference": suite}))
    marked = connect().call(MarkSuite(suite=found.id, for_training=for_training))
    result(marked, f"{marked.name} is {'' if for_training else 'not '}for training.")


@flags_of(DeleteSuite, "suite", group=command)
@click.argument("suite")
@options.yes_option
def delete(suite: str, yes: bool = False) -> None:
    """Delete SUITE, given as NAME for its latest version or as NAME@VERSION, unless a run or a training uses it."""
    found = connect().call(FindSuite.parse({"reference": suite}))
    name = f"{found.name}@{found.version}"
    if not yes:
        click.confirm(inert(f"Delete {name}, with its {plural(found.size, 'row')}?"), abort=True, err=True)
    connect().call(DeleteSuite(suite=found.id))
    result({"deleted": found.id}, f"Deleted {name}.")


@presents(ListSuites, only=(), key="suites", group=command, name="list")
def list_suites(suites: list[StoredSuite]) -> None:
    cells = ((f"{s.name}@{s.version}", f"{s.size:,}", s.grader, s.file) for s in suites)
    print_by_project(("Suite", "Rows", "Grading", "File"), suites, cells)

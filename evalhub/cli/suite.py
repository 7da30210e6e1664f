import json
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import click

from evalhub.cli import options, suite_audit, suite_files
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import inert, print_table, result, say, write_out
from evalhub.cli.shared_flags import json_option
from evalhub.engine.core.text import as_text, plural, shorten
from runs.suites.reading import PREVIEW_ROWS, suite_document

command = click.Group(commands=[suite_audit.validate, suite_audit.save, suite_audit.cues, suite_audit.draft])


@command.command()
@click.argument("file", type=options.FILE)
@click.option("--rows", type=click.IntRange(0, 10**9), default=PREVIEW_ROWS, help="How many rows to show.")
@click.option("--system", help="A system prompt.")
@click.option("--system-file", type=options.FILE)
@click.option("--template", help="Wraps each input. {input} and {COLUMN} are filled in.")
@click.option("--template-file", type=options.FILE)
@options.reading_options
@options.plugin_option
@options.common
def preview(file: Path, rows: int, **flags: Any) -> None:
    """Show how a file would be read, sent and graded. Nothing is stored."""
    options.read_prompt_flags(flags := flags | {"prompts": {}})
    system, template = flags["system"] or "", flags["template"] or ""
    suite = connect().preview_suite(options.suite_path(file, flags), rows, system, template)
    for note in suite["template_notes"]:
        say(note)
    result(suite, lambda: _show_preview(suite))


def _show_preview(suite: Document) -> None:
    lines = [f"{plural(suite['size'], 'row')} ({suite['format']}). Default grading: {suite['grader'] or 'none'}."]
    if kinds := [f"{each['description']} ({plural(each['rows'], 'row')})" for each in suite["graded_as"]]:
        lines.append(f"Replies are graded as {', '.join(kinds)}.")
    lines += [f"Columns not sent: {', '.join(suite['unsent']) or 'none'}.", "", "The first prompt, as it will be sent:"]
    lines += [f"\n[{message['role']}]\n{message['content']}" for message in suite["prompt"]]
    for first in suite["rows"][:1]:
        if first["world"]:
            lines.append("\nIts world adds its own instructions and tools.")
        elif first["tools"]:
            lines.append(f"\nWith the tools: {', '.join(tool['name'] for tool in first['tools'])}.")
    print(inert("\n".join(lines)), end="\n\n")
    for each in suite["problems"]:
        say("{place} ({id}): {problem}".format(**each))
    print_table(("Id", "Input", "Target", "Tags"), map(_cells, suite["rows"]))


def _cells(row: Document) -> tuple[str, ...]:
    prompt = next(message["content"] for message in reversed(row["input"]) if message["role"] == "user")
    texts = dict(zip(ascii_uppercase, row["choices"], strict=False))
    target = as_text(row["target"])
    named = f"{target}. {texts[target]}" if target in texts else target
    return row["id"], shorten(prompt, 80), shorten(named, 40), ", ".join(row["tags"])


@command.command()
@click.argument("file", type=options.FILE)
@click.option("--name", default="", help="By default the file's.")
@options.reading_options
@options.plugin_option
@options.common
def add(file: Path, name: str, **flags: Any) -> None:
    """Store a file as a suite."""
    suite_audit.show_stored(connect().add_suite(options.suite_path(file, flags), name, as_latest=True))


@command.command()
@click.argument("suite")
@options.output_option
@options.plugin_option
@json_option
def write(suite: str, output: Path | None) -> None:
    """Print SUITE as one JSON file: a packaged suite such as worlds:7, a Python file, a folder or any other file."""
    write_out(output, [json.dumps(suite_document(suite_files.read_named(suite)), indent=1).encode(), b"\n"])


@command.command()
@click.argument("suite")
@click.option("--for-training/--not-for-training", required=True, default=None)
@options.common
def mark(suite: str, for_training: bool) -> None:
    """Say whether a stored suite's scenarios may be in training data."""
    from evalhub.cli.teaching import connect

    found = connect().mark_suite(suite, for_training)
    result(found, f"{found['name']} is {'' if for_training else 'not '}for training.")


@command.command("list")
@options.common
def list_suites() -> None:
    """List stored suites, newest first."""
    suites = connect().suites()
    cells = ((f"{s['name']}@{s['version']}", f"{s['size']:,}", s["grader"], s["file"]) for s in suites)
    result({"suites": suites}, lambda: print_table(("Suite", "Rows", "Grading", "File"), cells))

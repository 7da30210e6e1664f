"""Chooses a suite's rows for a run, and stores them as its protocol puts them: shuffled, and after their examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from evalhub.engine.benchmarks import sampling
from evalhub.engine.benchmarks.protocol import REPLY, SUBSET, RunProtocol
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, digest, plural, shorten
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.rollouts.likelihood import example_turns
from evalhub.engine.rollouts.prompt import build_messages
from runs.db import bulk
from runs.models import Suite
from runs.suites.storing import SELECTION, keep_protocol, store_suite

MAX_ROWS = 500_000
"""The most rows that questions times orders of their options may come to."""

Index = list[tuple[int, str, list[str]]]
"""Some of a suite's rows, each as its id, its key and its tags."""


def in_subsets(suite: Suite, subsets: list[str]) -> Index:
    """The rows that are in one of these subsets or have one of these tags, or with none named, all."""
    index = list(suite.rows.order_by("position").values_list("id", "key", "tags"))
    if not subsets:
        return index
    tags = {tag for _, _, own in index for tag in own}
    names = {tag.removeprefix(SUBSET) for tag in tags if tag.startswith(SUBSET)} or tags
    wanted = set()
    for subset in subsets:
        if not (found := {tag for tag in tags if _spelling(tag.removeprefix(SUBSET)) == _spelling(subset)}):
            choices = f"Choose from: {shorten(', '.join(sorted(names)), 2000)}." if names else "It has none."
            raise InputError(f'{suite} has no subset "{shorten(subset, 100)}". {choices}')
        wanted |= found
    return [row for row in index if wanted.intersection(row[2])]


def with_ids(suite: Suite, scenarios: Sequence[str]) -> Index:
    """The rows with these ids. ID#2, as a run names one order of a row's options, stands for that row."""
    wanted = {each for name in scenarios for each in (name, name.rpartition("#")[0])}
    chunks = (suite.rows.filter(name__in=chunk) for chunk in bulk.in_chunks(wanted))
    rows = sorted(row for chunk in chunks for row in chunk.values_list("position", "name", "id", "key", "tags"))
    known = {name for _, name, *_ in rows}
    chosen = {name if name in known else name.rpartition("#")[0]: name for name in scenarios}
    if missing := [given for name, given in chosen.items() if name not in known]:
        first = suite.rows.order_by("position").values_list("name", flat=True).first()
        raise InputError(
            f'{suite} has no scenario "{shorten(missing[0], 100)}". Name one by its id, such as "{first}".'
        )
    return [(id_, key, tags) for _, name, id_, key, tags in rows if name in chosen]


def _spelling(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").replace("_", " ").split())


def examples_of(suite: Suite) -> dict[str, list[Row]]:
    """A benchmark's examples by subset. Those of a development split that has no subsets are under ""."""
    found = defaultdict[str, list[Row]](list)
    for stored in suite.examples.rows.select_related("scenario").order_by("position") if suite.examples else ():
        found[sampling.subset_of(stored.tags)].append(stored.as_value())
    return dict(found)


def examples_for(subset: str, examples: dict[str, list[Row]]) -> list[Row]:
    return examples.get(subset) or examples.get("") or ([] if subset else [*chain.from_iterable(examples.values())])


def store_selection(
    suite: Suite, index: Index, protocol: RunProtocol, examples: dict[str, list[Row]], is_chosen: bool = False
) -> Suite:
    """The suite of these rows as the protocol puts them. Each keeps its key, and so pairs with the row it came from."""
    if len(index) * protocol.orders > MAX_ROWS:
        raise InputError(f"That is {len(index) * protocol.orders:,} orders of options, over the limit of {MAX_ROWS:,}.")
    size = plural(len(index), "chosen row") if is_chosen else f"{len(index):,} rows" * (len(index) < protocol.questions)
    parts = [shorten(", ".join(protocol.subsets), 60), size]
    parts += [plural(protocol.shots, "shot") * bool(protocol.shots), "shuffled" * protocol.shuffle_options]
    name = ", ".join(filter(None, [suite.name[:90], *parts]))
    shots = [protocol.shots, protocol.prompt, protocol.likelihood] if protocol.shots else []
    orders = [protocol.orders, protocol.data_seed] if protocol.shuffle_options else []
    source = f"{suite.source}{SELECTION}{digest([suite.digest, [key for _, key, _ in index], shots, orders])[:12]})"
    stored = Suite.objects.filter(name=name, source=source, grader=suite.grader).first()
    if stored and (stored.benchmark or not suite.benchmark):  # one that came in a bundle has yet to get the protocol
        return stored
    keys, rows, unshuffled, has_options = list[str](), Spool[Row](), 0, False
    for key, row, asked in selected_rows(suite, index, protocol, examples):
        unshuffled += protocol.shuffle_options and not sampling.can_shuffle(row)
        has_options = has_options or row.scenario.has_unlisted_options
        for own in asked:
            rows.append(own)
            keys.append(key)
    if protocol.shuffle_options and not has_options:
        raise InputError(f"No row of {suite} has options that can be shuffled: they must be in columns of their own.")
    notes = [*(suite.notes if suite.benchmark else [])]
    if unshuffled:
        notes.append(f"Not shuffled, for want of options or because one names others: {plural(unshuffled, 'row')}.")
    file = SuiteFile(name, source, suite.format, rows, suite.description, suite.grader, notes, suite.for_training)
    return keep_protocol(store_suite(file, keys=keys, with_its_runs=True), suite, is_applied=bool(shots or orders))


def selected_rows(
    suite: Suite, index: Index, protocol: RunProtocol, examples: dict[str, list[Row]]
) -> Iterator[tuple[str, Row, list[Row]]]:
    """Each row's key, the row as it is stored, and the row as it is asked in each order of its options."""
    turns = {
        subset: [turn for each in own[: protocol.shots] for turn in _turns(each, protocol)]
        for subset, own in _by_subset(index, examples)
    }
    for key, row in _rows(suite, index):
        is_shuffled, orders = protocol.shuffle_options and sampling.can_shuffle(row), []
        for order in range(1, protocol.orders + 1):
            own = sampling.shuffled(row, key, protocol.data_seed, order) if is_shuffled else row
            own = _with_turns(own, turns[sampling.subset_of(row.tags)])
            orders.append(
                replace(own, id=f"{row.id[:190]}#{order}", cluster=row.cluster or key) if protocol.orders > 1 else own
            )
        yield key, row, orders


def _by_subset(index: Index, examples: dict[str, list[Row]]) -> Iterator[tuple[str, list[Row]]]:
    return ((subset, examples_for(subset, examples)) for subset in {sampling.subset_of(tags) for _, _, tags in index})


def _rows(suite: Suite, index: Index) -> Iterator[tuple[str, Row]]:
    stored = suite.rows.select_related("scenario", "rubric").prefetch_related("rubric__criteria").order_by("position")
    for ids in bulk.in_chunks([id_ for id_, _, _ in index]):
        yield from ((row.key, row.as_whole_value()) for row in stored.filter(pk__in=ids))


def _turns(example: Row, protocol: RunProtocol) -> list[Message]:
    """An example as a few-shot prompt shows it: its question under the run's prompt, and its reply."""
    if protocol.likelihood:
        return list(example_turns(example, protocol.prompt, protocol.likelihood))
    asked = [message for message in build_messages(example, "", protocol.prompt) if message.role != "system"]
    return [*asked, Message("assistant", as_text(example.metadata.get(REPLY) or example.scenario.target))]


def _with_turns(row: Row, turns: list[Message]) -> Row:
    """The row with these turns before its own, and after its system prompt."""
    messages = row.scenario.input
    start = int(messages[0].role == "system")
    return replace(row, scenario=replace(row.scenario, input=[*messages[:start], *turns, *messages[start:]]))

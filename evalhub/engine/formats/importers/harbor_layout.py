"""Finds Harbor's jobs among some files. A job is a folder, with a folder for each trial."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from evalhub.engine.core.text import as_text
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.traces.archive import Folder
from evalhub.engine.formats.traces.loose import as_dict

RESULT, TRAJECTORY = "result.json", "agent/trajectory.json"
REWARDS = ("verifier/reward.json", "verifier/reward.txt")
TRAJECTORIES = re.compile(r"(?:steps/([^/]+)/)?agent/trajectory(?:\.cont-(\d{1,6}))?\.json")
"""A trajectory's name in a trial's folder. The groups are its step, if any, and its continuation's number."""
TEST_FILES = re.compile(r"(?:steps/([^/]+)/)?verifier/(ctrf[\w.-]*\.json|test-stdout\.txt)")
"""The name of a report of the tests, or of their output. The groups are its step, if any, and its own name."""
_JOB_FILES = (RESULT, "config.json", "lock.json", "job.log")
_LOOSE_FILES = (*_JOB_FILES, "trial.log", "exception.txt", "reward.txt", "reward.json", "ctrf.json", "manifest.json")


class Job(NamedTuple):
    """A Harbor job's files, each as its index among those that were given."""

    read: dict[str, int]
    """The files that an import reads, by name. The first stands for the job."""
    members: list[int]
    """All the job's files, with logs and artifacts."""


def is_trial(result: Any) -> bool:
    return as_dict(result).keys() >= {"task_name", "trial_name"}


def is_summary(result: Any) -> bool:
    """Whether it is a job's own result.json."""
    return as_dict(result).keys() >= {"n_total_trials", "stats"}


def parent_of(name: str) -> str:
    """The folder that a file or a folder is in. A folder's name ends with a slash, or is empty."""
    return "".join(name.removesuffix("/").rpartition("/")[:2])


def trials_among(names: Collection[str], load: Callable[[str], Any]) -> dict[str, list[str]]:
    """Each trial's folder, in order, with the names inside it. An unfinished trial has no result.json."""
    folders = {parent_of(name) for name in _ending(names, RESULT) if is_trial(_peek(load, name))}
    for reward in REWARDS:
        rewarded = (name.removesuffix(reward) for name in _ending(names, reward))
        folders |= {each for each in rewarded if each + TRAJECTORY in names or each + RESULT in names}
    jobs = {parent_of(folder) for folder in folders if folder}
    begun = (parent_of(name) for name in (*_ending(names, "config.json"), *_ending(names, RESULT)))
    folders |= {each for each in begun if parent_of(each) in jobs and re.search(r"__\w{7}/\Z", each)}
    inside: dict[str, list[str]] = defaultdict(list)
    for name in names if folders else ():
        ends = (0, *(slash.end() for slash in re.finditer("/", name)))
        if (end := next((end for end in ends if name[:end] in folders), None)) is not None:
            inside[name[:end]].append(name[end:])
    return dict(sorted(inside.items()))


def trajectories_in(inside: list[str], steps: list[Any]) -> list[str]:
    """The trajectories among a trial's files, in the order of its steps and then of their continuations."""
    found = [(part[1], int(part[2] or 0), part[0]) for part in map(TRAJECTORIES.fullmatch, inside) if part]
    ordered = sorted(([*steps, step].index(step), step or "", number, name) for step, number, name in found)
    return [name for *_, name in ordered]


def jobs_among(files: Sequence[tuple[str, Path]]) -> list[Job]:
    """The Harbor jobs among some files, each of which is given as its name, with its folders, and its path."""
    places, loose = _with_folders(files)
    folder = Folder({name: files[index][1] for name, index in places.items()})
    jobs: dict[str, Job] = {}
    for trial, inside in trials_among(places, folder.load).items():
        if (home := parent_of(trial)) not in jobs:
            summary = home + RESULT
            has_summary = summary in places and is_summary(_peek(folder.load, summary))
            own = [places[home + name] for name in _JOB_FILES[not has_summary :] if home + name in places]
            jobs[home] = Job({summary: places[summary]} if has_summary else {}, own + ([] if home else loose))
        wanted = [RESULT] if RESULT in inside else [name for name in (*REWARDS, "config.json") if name in inside]
        wanted += filter(TRAJECTORIES.fullmatch, inside)
        wanted += (name for name in filter(TEST_FILES.fullmatch, inside) if folder.fits_as_extra(trial + name))
        jobs[home].read.update({trial + name: places[trial + name] for name in wanted})
        jobs[home].members.extend(places[trial + name] for name in inside)
    return list(jobs.values())


def _with_folders(files: Sequence[tuple[str, Path]]) -> tuple[dict[str, int], list[int]]:
    """Each file's index by name, and those of Harbor's other files that came with no folder.

    A browser's file chooser drops the folders, so they are made up again from the trials' names. A trajectory goes
    with the only trial, or with the one that its session is named after.
    """

    def content(index: int) -> dict[str, Any]:
        name, path = files[index]
        return as_dict(_peek(Folder({name: path}).load, name))

    places = {name: index for index, (name, _) in enumerate(files) if "/" in name}
    flat = {index: name for index, (name, _) in enumerate(files) if "/" not in name}
    results = {index: content(index) for index, name in flat.items() if name == RESULT}
    trials = {as_text(each["trial_name"]).replace("/", "-"): i for i, each in results.items() if is_trial(each)}
    if not trials:
        return places | {name: index for index, name in flat.items()}, []
    places |= {f"{trial}/{RESULT}": index for trial, index in trials.items()}
    if len(summaries := [index for index, each in results.items() if is_summary(each)]) == 1:
        places[RESULT] = summaries[0]
    for index in (index for index, name in flat.items() if name == "trajectory.json"):
        session = as_text(content(index).get("session_id"))
        if owner := next((trial for trial in trials if len(trials) == 1 or session.startswith(trial)), None):
            places.setdefault(f"{owner}/{TRAJECTORY}", index)
    is_damaged = {index for index, each in results.items() if not is_trial(each) and not is_summary(each)}
    return places, [index for index, name in flat.items() if name in _LOOSE_FILES and index not in is_damaged]


def _ending(names: Collection[str], last: str) -> list[str]:
    return [name for name in names if name == last or name.endswith(f"/{last}")]


def _peek(load: Callable[[str], Any], name: str) -> Any:
    """A file's content, or None if it is damaged. Whatever then reads it says why."""
    with suppress(TableError):
        return load(name)
    return None

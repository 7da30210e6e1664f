"""Short sessions that between them use every command and every route. Each begins on the same installation.

It holds seven runs: 1 is judged by the rubric "quality" (rollouts 1 to 8), 2 has a strategy (9 and 10), 3 is in a world
(17), 4 is paused by its budget, 5 is imported, 6 is a live trace, and 7 is a step of the cancelled training 1.

Releases are recorded by these steps, so add new ones at the end of a story and leave the others as they are.
"""

from typing import NamedTuple


class Command(NamedTuple):
    """A command line, which is run with `--json`."""

    line: str
    status: int = 0
    reads: bool = False
    """Whether it changes nothing, and so is also run for its printed text."""

    def __str__(self):
        return self.line


class Request(NamedTuple):
    line: str
    """The method and the path, which is under /api/v1/ unless it begins with a slash."""
    body: dict | None = None
    files: dict | None = None
    error: int = 0
    """The status that it is meant to be refused with."""

    def __str__(self):
        return " ".join([self.line, *(self.files or ())])


def reading(*lines, status=0):
    return [Command(line, status, reads=True) for line in lines]


def writing(*lines, status=0):
    return [Command(line, status) for line in lines]


def getting(*paths):
    return [Request(f"GET {path}") for path in paths]


def _writer(name):
    return {"model": f"openai-compatible/{name}", "base_url": "{model}"}


def _writer_flags(name):
    return f"--model openai-compatible/{name} --base-url {{model}}"


ITERATE = f"{_writer_flags('varying')} --strategy iterate --attempts 2 --strategy-option branches=4 --seed 0"
TRAIN = "train sums.jsonl --model {tiny} --grader contains --steps 1 --samples 2 --max-tokens 6 --hold-out 25%"
NEED_TORCH, NEED_SANDBOX = {"train"}, {"tasks"}

COMMANDS = {
    "run": [
        *writing(
            "run sums.jsonl --model agent --samples 2 --temperature 0.5 --name again --idempotency-key build-7",
            "run sums.jsonl --model agent --samples 2 --temperature 0.5 --name again --idempotency-key build-7",
            "run sheet.csv --column target=Label --model agent --rubric kind.yaml --judge judge --system Think.",
            "wait again",
            "resume 4 --budget 5",
            "delete 8 --yes",
        ),
        *writing("run suite@4 --model agent --budget 0.1 --concurrency 1", status=3),
        *writing("cancel 10"),
        *writing("run absent.jsonl --model agent", "run sums.jsonl --model agent --samples 0", status=2),
    ],
    "show": [
        *reading("list", "list --limit 2", "show judged", "show 1 --grading 2", "show 3", "show 5"),
        *reading("breakdown 1", "breakdown 3", "status"),
        *reading("show 99", "show 1 --grading 7", status=2),
    ],
    "sweep": [
        *writing("sweep sums.jsonl --model agent --strategy majority --strategy best-of --attempts 2 --temperature 1"),
        *writing("leaderboard 8 9"),  # its text has the new runs' latencies
    ],
    "prompts": [
        *writing("sweep sums.jsonl --model agent --system '' --system Think. --template 'Q: {input}'"),
        *reading("outputs 8 9", "outputs 8 9 --only all-fail --format csv", "outputs 1 2 5 --text 100 --limit 1"),
        *writing("rerun 8 --system Check. --scenario s1 --others 1", "list --trials", "rerun 10 --all-scenarios"),
        *writing("rerun 8 --scenario nowhere", "outputs 99", status=2),
    ],
    "table": [
        *writing(
            "sweep sums.jsonl quiz.jsonl --model agent --label step=1", "run sums.jsonl --model agent --label step=2"
        ),
        *reading(
            "table", "table 1 2", "trend --by step", "trend --by step --label step=2", "fill --label step=2 --dry-run"
        ),
        *writing("fill 8 9 10 --yes", "table --output table.md"),
    ],
    "grade": [
        *writing("grade 1 --grader contains --keep-primary", "grade 2 --rubric quality --judge judge --threshold 0.5"),
        *reading("criteria 1", "criteria 2"),
        *writing("cache clear"),
    ],
    "compare": [
        *reading(
            "compare 1 2", "compare 1 1 --grading 2", "leaderboard 1 2", "gate 1 --min-score 0.5 --max-unscored 1"
        ),
        *reading("gate 1 --min-score 90% --max-unscored 1", status=1),
        *reading("gate 1 --baseline 4", "compare 1 4", status=3),
        *writing("report 1 2 3 5 --output report.html", "report 1 --rollout 2 --where outcome=failed -o one.html"),
    ],
    "strategy": [
        *reading("strategy 2", "strategy --rollout 9"),
        *writing(f"run sums.jsonl {ITERATE}", "strategy 8 --save-buffer hard --size 2"),
    ],
    "events": reading(
        *("events 1", "events 1 2", "events 17 --kind tool_call --find c1", "diff 3 4", "diff 1 3"),
        *("events 17 --show commands", "events 17 --show tests", "events 17 --show changes"),
        *("search 105", "search --run 1 --outcome failed --limit 1", "search --tool look"),
    ),
    "world": [
        *reading("world 17", "world 17 --changes", "world 17 --event 5 --app Contacts"),
        *writing("fork 3 1 --text 'What is 7 + 100?'"),
    ],
    "note": [
        *writing("note add 3 'One out.' --event 2 --tag slip", "note remove 1"),
        *reading("note list", "note list --run judged --tag slip"),
    ],
    "label": [
        *writing("label 1 2 step=007 team=vision", "label judged step=8 --remove team", "rename 2 better"),
        *writing("rename --where label.team=vision '{name} at {label.step}'", "archive 1 5", "unarchive 5"),
        *reading("list --label step=007", "list --archived"),
        *writing("unarchive --where label.step=8", "rerun 1 --samples 1 --label try=2", "rerun 8 2 --reset labels"),
        *writing("rerun 5", "label 1 step=", "archive", status=2),
    ],
    "import-export": [
        *writing("import team.eval", "import chats.jsonl --name chats --model theirs"),
        *reading("export 1 --format rollouts", "export 1 --format csv --where outcome=failed", "export 1 --format sft"),
        *writing("export 2 --format bundle -o two.jsonl", "export 7 --format grpo --mixed -o groups.jsonl"),
        *writing("delete 2 --yes", "import two.jsonl"),
        *writing("import ferry.md", status=2),
    ],
    "audit": [
        *reading("audit 1 --show", "audit 1 --ask 'Is it rude?' --estimate", "modes 1 2"),
        *writing("audit 2", "audit 2 3 --ask 'Is it rude?' --judge judge"),
        *writing(f"modes 1 --propose slips {_writer_flags('modes')}"),
    ],
    "benchmarks": [
        *reading("benchmarks", "benchmarks gsm8k --price 1,,4"),
        *writing("run gsm8k --data problems.jsonl --model agent --limit 1"),
    ],
    "suite": [
        *reading("suite preview sheet.csv --column target=Label --column tags=Topic", "suite validate suite@1"),
        *writing(
            "suite add quiz.jsonl",
            "suite cues quiz --cue user",
            "suite mark quiz --not-for-training",
            "suite save failed --run 1 --where outcome=failed",
            "suite save fresh --suite suite@1 --without overlap --against suite@2",
            "suite validate quiz --against suite@1 --model judge --limit 2",
            f"suite draft ferry ferry.md {_writer_flags('questions')}",
        ),
        *reading("suite list"),
        *writing("suite add tasks/", status=2),
        *writing("suite preview tasks/greet", "suite add tasks/ --skip-unsupported"),
        *writing("suite validate starter --against words", "suite delete starter --yes"),
        *writing("suite delete suite@1 --yes", status=2),
        *reading("suite preview starter --rows 1"),
    ],
    "tasks": [
        *writing("suite validate tasks/greet", "audit 8"),
        *reading("suite validate greet@1 --show", "audit 8 --cheat nothing"),
        *writing("run greet@1 --model agent", status=2),
        *writing("suite save free --suite greet@1 --only set-aside"),
    ],
    "rubric": [
        *reading("rubric export quality", "rubric diff quality", "rubric health quality"),
        *writing(
            "rubric preview quality --scenarios 2",
            "rubric publish quality",
            "rubric retire quality@1",
            "rubric add kind.yaml",
            f"rubric draft kind --reference Bergen. {_writer_flags('criteria')}",
            "rubric discard kind",
        ),
        *reading("rubric list", "rubric history quality"),
        *writing("rubric diff clear-answer"),
    ],
    "review": [
        *writing(
            "review next 1 --reviewer ana",
            "review label 1 2 2 met --comment Fine. --reviewer ana --sampling random",
            "review import 1 labels.csv --reviewer ben",
            "review sheet 1 --rollouts 2 --reviewer chen",
            "review remove 108",
        ),
        *reading("review export 1", "calibration 1"),
    ],
    "model": [
        *writing("model add mine openai-compatible/a --base-url {model} --price 1,,2", "model remove judge"),
        *reading("model list"),
    ],
    "project": [
        *writing("project add lab --description Ours.", "project add-member lab viewer --role curator"),
        *writing("run sums.jsonl --model agent --project lab", "project move 1 lab", "project change lab --open"),
        *reading("project list", "project members lab", "suite list --project lab", "rubric list"),
        *writing("project remove-member lab viewer", "project add spare --open", "project delete spare --yes"),
        *writing("list --project absent", "project delete lab --yes", status=2),
    ],
    "token-user": [
        *writing("user add reader --role viewer", "user link reader", "token create board --user reader --read-only"),
        *reading("token list"),
        *writing("token revoke board"),
    ],
    "sign-on": [
        *writing("user add ada --email ada@example.com", "user sign-on viewer --subject 248289761001"),
        *reading("user sign-on ada"),
        *writing("user sign-on viewer --remove"),
        *writing("user sign-on viewer --email ada@example.com", status=2),
    ],
    "webhook": [
        *writing("webhook add {model}/hook --name chat --secret sesame --event run.paused"),
        *reading("webhook list", "webhook deliveries"),
        *writing("webhook test 1", "webhook remove 1"),
        *writing("webhook add hooks", "webhook test", status=2),
    ],
    "signal-reward": reading(
        *("signal 1", "signal 7 --length-penalty 0.01", "signal --rollout 1"),
        *("reward said.csv --grader numeric", "reward said.csv --rubric quality --judge judge"),
    ),
    "training": [
        *reading("training list", "training show 1"),
        *writing("training cancel 1", "training delete 1 --yes"),
    ],
    "train": writing(TRAIN, "training evaluate 2 --suite suite@2", "training resume 1"),
}

LOCAL_COMMANDS = {
    "check": reading("check world.jsonl", "suite write sums.jsonl"),
    "backup": writing("backup all.zst", "restore all.zst --replace"),
}
"""Stories of the commands that take no `--server`."""

ROWS = [{"input": "What is 1 + 100?\nA) 101\nB) 7", "target": "A", "tags": ["easy"]}]
SPAN = {"traceId": "t9", "spanId": "s9", "name": "root", "startTimeUnixNano": "1", "endTimeUnixNano": "2"}

ROUTES = {
    "runs": [
        *getting("runs/?limit=2", "runs/?status=paused&name=paused", "runs/1/", "runs/3/", "runs/5/", "runs/1/record/"),
        *getting("runs/1/progress/", "runs/1/breakdown/", "runs/3/breakdown/", "runs/1/criteria/?grading=1"),
        Request("POST runs/", {"suite": 4, "model": "agent", "samples": 2, "stop": ["END"], "budget": 5}),
        *getting("runs/8/wait/?timeout=60"),
        Request("POST runs/4/cancel/"),
        Request("POST runs/4/resume/", {"budget": 5}),
        Request("DELETE runs/8/"),
        Request("POST sweeps/", {"suite": "suite@2", "models": ["agent"], "reasoning_efforts": ["low", "high"]}),
    ],
    "run-changes": [
        Request("PATCH runs/1/", {"name": "first", "labels": {"step": "100"}}),
        Request("PATCH runs/", {"where": {"labels": {"step": "100"}}, "archived": True}),
        *getting("runs/?labels=step=100&archived=true"),
        Request("POST runs/1/rerun/", {"limit": 1}),
        Request("POST reruns/", {"runs": [1, 2], "limit": 1}),
    ],
    "prompts": [
        *getting("outputs/?run=1&run=2&limit=1", "outputs/export/?run=1&run=2&only=answers-differ"),
        Request("POST runs/1/rerun/", {"system": "Check.", "scenarios": ["s1"], "others": 1}),
        Request("POST sweeps/", {"suite": "suite@2", "models": ["agent"], "systems": ["", "Think."]}),
    ],
    "table": [
        *writing(
            "sweep sums.jsonl quiz.jsonl --model agent --label step=1", "run sums.jsonl --model agent --label step=2"
        ),
        *getting("table/", "table/?format=latex", "trend/?by=step", "trend/?by=date&format=csv"),
        Request("POST table/missing/estimate/", {"run": [8, 9, 10]}),
        Request("POST table/missing/", {"run": [8, 9, 10]}),
    ],
    "gradings": [
        *getting("gradings/?run=1", "gradings/1/", "verdicts/?grading=1&rollout=1", "verdicts/1/"),
        Request("POST gradings/2/primary/"),
        Request("POST runs/2/grade/", {"rubric": "quality", "judge": "judge"}),
    ],
    "compare": getting(
        *("compare/?base=1&candidate=4", "leaderboard/?run=1&run=2&run=4", "runs/1/gate/?baseline=4"),
        *("runs/1/gate/?min_score=0.5&format=junit", "runs/1/gate/?min_score=0.5&format=markdown"),
        "reports/export/?run=1&run=2&rollouts=1",
    ),
    "strategy": [
        *getting("runs/2/strategy/", "rollouts/9/steps/"),
        *writing(f"run sums.jsonl {ITERATE}"),
        *getting("runs/8/strategy/"),
        Request("POST runs/8/buffer/", {"name": "hard", "size": 2}),
    ],
    "rollouts-events": [
        *getting("rollouts/?run=1&limit=3", "rollouts/?run=1&outcome=failed&q=105", "rollouts/1/", "rollouts/17/"),
        *getting("rollouts/3/diff/?other=4", "events/?rollout=1", "events/?run=3&kind=tool_call"),
        *getting("events/9/", "events/10/", "events/11/input/", "search/?q=105&run=1"),
    ],
    "world": [
        *getting("rollouts/17/world/", "rollouts/17/state/?event=5&app=Contacts"),
        Request("POST rollouts/3/fork/", {"event": 1, "text": "What is 7 + 100?"}),
    ],
    "notes": [
        *getting("notes/?run=1&tag=odd", "notes/1/"),
        Request("POST notes/", {"rollout": 3, "event": 2, "text": "One out.", "tags": ["slip"]}),
        Request("DELETE notes/1/"),
    ],
    "imports-export": [
        *getting("imports/", "imports/1/", *(f"runs/1/export/?format={name}" for name in ("rollouts", "csv", "sft"))),
        Request("POST imports/", {"name": "chats", "model": "theirs"}, {"file": "chats.jsonl"}),
        *getting("imports/2/wait/?timeout=60"),
        Request("POST /v1/traces", {"resourceSpans": [{"scopeSpans": [{"spans": [SPAN]}]}]}),
    ],
    "audits": [
        *getting("runs/1/audit/?limit=5", "runs/1/audit/progress/", "audits/?run=1&run=2"),
        Request("POST runs/2/audit/estimate/", {"questions": ["Is it rude?"], "judge": "judge"}),
        Request("POST runs/2/audit/", {"scenarios": 1}),
        Request("POST taxonomies/", {"name": "slips", "run": [1], **_writer("modes")}),
    ],
    "benchmarks": [
        *getting("benchmarks/?model=agent"),
        Request("POST benchmarks/", {"name": "gsm8k"}, {"data": "problems.jsonl"}),
        Request("POST suites/", {"name": "gsm8k", "rows": ROWS}),
        Request("POST suites/fetch/", {"reference": "gsm8k"}),
    ],
    "suites": [
        *getting("suites/?name=suite", "suites/1/", "suites/1/rows/?limit=2", "suites/1/validation/?against=suite@2"),
        Request("POST suites/preview/?rows=1", {"name": "typed", "rows": ROWS}),
        Request("POST suites/preview/", {"target_column": "Label"}, {"file": "sheet.csv"}),
        Request("POST suites/", {"name": "typed", "description": "One row", "rows": ROWS}),
        Request("POST suites/", {"name": "sheet", "target_column": "Label"}, {"file": "sheet.csv"}),
        Request("PATCH suites/8/", {"for_training": False}),
        Request("POST suites/8/cues/", {"kinds": ["user"]}),
        Request("POST suites/1/subset/", {"name": "fresh", "without": ["overlap"], "against": ["suite@2"]}),
        Request("POST runs/1/suite/?outcome=failed", {"name": "failed"}),
        Request("POST suites/8/check/", {"model": "judge"}),
        Request(
            "POST suites/draft/",
            {"name": "ferry", "documents": [{"name": "ferry", "text": "It leaves at nine."}], **_writer("questions")},
        ),
        Request("DELETE suites/9/"),
    ],
    "tasks": [
        *writing("suite add tasks/greet"),
        Request("POST suites/8/validation/", {"samples": 2}),
        *getting("runs/8/wait/?timeout=60", "suites/8/validation/?sandbox=bubblewrap"),
        *writing("audit 8"),
        *getting("runs/8/audit/cheats/?scenario=greet"),
    ],
    "rubrics": [
        *getting("rubrics/?name=quality", "rubrics/1/", "rubrics/find/?reference=quality@draft", "rubrics/2/diff/"),
        *getting("rubrics/1/export/", "rubrics/1/health/", "rubrics/2/history/", "rubrics/2/preview/"),
        Request("POST rubrics/", {"name": "typed", "criteria": [{"text": "It is kind", "weight": 2}], "draft": True}),
        Request("DELETE rubrics/6/"),
        Request("POST rubrics/", {"name": "kind"}, {"file": "kind.yaml"}),
        Request("POST rubrics/2/preview/", {"scenarios": 1}),
        Request("POST rubrics/2/publish/"),
        Request("POST rubrics/1/retire/"),
        Request("POST rubrics/draft/", {"name": "drafted", "reference": "Bergen.", **_writer("criteria")}),
    ],
    "review-labels": [
        *getting("labels/next/?grading=1&reviewer=ana", "labels/sheet/?grading=1&rollouts=2"),
        Request("POST labels/", {"grading": 1, "rollout": 2, "criterion": 2, "verdict": "met", "sampling": "random"}),
        Request("POST labels/import/?grading=1", {"reviewer": "ben"}, {"file": "labels.csv"}),
        *getting("labels/?run=1", "labels/108/", "labels/export/?grading=1", "runs/1/calibration/"),
        Request("DELETE labels/108/"),
    ],
    "models": [
        *getting("models/?name=agent", "models/1/"),
        Request("POST models/", {"name": "mine", "price": {"input": 1, "output": 2}, **_writer("a")}),
        Request("PUT models/3/", {"name": "mine", "model_options": {"stream": False}, **_writer("b")}),
        Request("PATCH models/3/", {"requests_per_minute": 60}),
        Request("DELETE models/3/"),
    ],
    "projects": [
        Request("POST projects/", {"name": "lab"}),
        Request("PATCH projects/2/", {"description": "Ours."}),
        Request("POST projects/2/members/", {"user": "viewer", "role": "curator"}),
        Request("POST runs/1/move/", {"to": "lab"}),
        *getting("projects/", "projects/2/", "projects/2/members/", "runs/?project=lab"),
        Request("DELETE projects/2/members/?user=viewer"),
        Request("POST runs/1/move/", {"to": "default"}),
        Request("DELETE projects/2/"),
    ],
    "tokens-users": [
        Request("POST users/", {"name": "reader", "role": "viewer"}),
        Request("POST users/5/link/"),
        Request("POST tokens/", {"name": "board", "user": "reader", "read_only": True}),
        *getting("users/?role=viewer", "tokens/?name=board"),
        Request("DELETE tokens/2/"),
    ],
    "identities": [
        Request("POST users/2/identities/", {"email": "ada@example.com"}),
        *getting("users/2/identities/"),
        Request("DELETE users/2/identities/"),
    ],
    "webhooks": [
        Request("POST webhooks/", {"url": "{model}/hook", "name": "chat"}),
        Request("POST webhooks/1/test/"),
        Request("POST webhooks/own/test/", error=409),
        *getting("webhooks/", "webhooks/deliveries/"),
        Request("DELETE webhooks/1/"),
    ],
    "status-cache": [*getting("status/", "/healthz", "docs/"), Request("DELETE cache/")],
    "signal-rewards": [
        *getting("runs/7/signal/?length_penalty=0.01", "rollouts/1/credit/"),
        Request(
            "POST rewards/", {"grader": "numeric", "items": [{"prompt": "Sum?", "completion": "5", "target": "5"}]}
        ),
    ],
    "trainings": [
        *getting("trainings/", "trainings/1/"),
        Request("POST trainings/1/cancel/"),
        Request("DELETE trainings/1/"),
    ],
    "train": [
        *writing(TRAIN),
        *getting("trainings/2/"),
        Request("POST trainings/2/evaluate/", {"suites": ["suite@2"]}),
        Request("POST trainings/1/resume/", {"budget": 5}),
        Request("POST trainings/", {"suite": 4, "model": "{tiny}", "steps": 1}),
    ],
}

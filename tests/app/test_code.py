"""The code grader through the product: its benchmarks, plain suites, rubrics, strategies, audits and rewards."""

import gzip
import json

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message
from evalhub.engine.providers.provider import Provider, Reply, providers
from evalhub.operations.benchmarks import StoreBenchmark
from evalhub.operations.runs import NewRun
from evalhub.operations.uploads import Upload
from evalhub.rewards import reward_function
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Score, Verdict
from runs.suites.benchmarks import add_benchmark
from tests.support.audits import audited, by_name, post
from tests.support.needs import need_bubblewrap, public_data
from tests.support.runs import finished, rubric_from, start, subset, suite_of, summary_of, work
from tests.support.values import lines

RIGHT, WRONG = "```python\ndef add(a, b):\n    return a + b\n```", "def add(a, b):\n    return a - b"
OWN = {"input": "Write add(a, b).", "tests": ["assert add(2, 3) == 5"]}


@pytest.fixture
def plays(monkeypatch):
    """Makes the model "agent" answer by a function of its last message and the sample. Gives what it is sent."""
    need_bubblewrap()

    def play(answer):
        sent = []

        class Playback(Provider):
            def __init__(self, spec, timeout):
                self.spec = spec

            async def complete(self, request):
                sent.append([message.content for message in request.messages])
                return Reply(Message("assistant", answer(sent[-1][-1], request.sample)), "stop")

        monkeypatch.setitem(providers._loaded, "playback", Playback)
        Endpoint.objects.update_or_create(name="agent", defaults={"provider": "playback", "model": "recorded"})
        return sent

    return play


def benchmark_run(name, data, **fields):
    suite = add_benchmark(StoreBenchmark(name=name, data=[Upload(data.name, data)]), Caller())
    run = create_run(NewRun.parse({"suite": suite.id, "model": "agent"} | fields), Caller())
    work()
    summary = summary_of(run)
    assert subset(summary, "status", "errors", "grading_errors") == ("completed", 0, 0), summary["warnings"]
    return summary


def test_humaneval_passes_164_canonical_solutions_and_140_of_gpt4s_samples(plays):
    data = public_data("humaneval/HumanEval.jsonl.gz")
    rows = [json.loads(line) for line in gzip.decompress(data.read_bytes()).splitlines()]
    samples = [json.loads(line) for line in public_data("humaneval/gpt-4_samples.jsonl").read_bytes().splitlines()]
    by_id = {each["task_id"]: each for each in samples}
    replies = {row["prompt"]: [row["canonical_solution"], by_id[row["task_id"]]["solution"]] for row in rows}
    sent = plays(lambda asked, sample: replies[max((each for each in replies if each in asked), key=len)][sample - 1])
    summary = benchmark_run("humaneval", data, samples=2)
    assert summary["pass_at_k"] == pytest.approx({"1": (164 + 140) / 328, "2": 1})
    failures = Score.objects.filter(value=0).values_list("rollout__row__name", "rollout__sample")
    # The samples were marked in one shared namespace, where 133 found the `math` that it does not import.
    unsolved = {name for name, each in by_id.items() if not each["is_solved"]} | {"HumanEval/133"}
    assert (set(failures), len(unsolved)) == ({(name, 2) for name in unsolved}, 24)
    assert not any("candidate(" in text for messages in sent for text in messages)


def mbpp_row(number):
    return {
        "text": f"Write a function to add {number}.",
        "code": f"def plus_{number}(n): \r\n\treturn n + {number} ",
        "task_id": number,
        "test_setup_code": "",
        "test_list": [f"assert plus_{number}({n}) == {n + number}" for n in (1, 2, 3)],
        "challenge_test_list": [],
    }


def test_mbpp_takes_its_rows_and_shots_from_the_authors_one_file(plays, tmp_path):
    (data := tmp_path / "mbpp.jsonl").write_text(lines(*map(mbpp_row, [1, 2, 3, 4, 5, 11, 510, 511])))
    sent = plays(lambda asked, _: "```python\ndef plus_11(n):\n    return n + 11\n```")
    summary = benchmark_run("mbpp", data)
    assert subset(summary, "scored", "mistakes") == (2, {"missing_name": 1})
    first = min(sent)
    assert first[1:6:2] == [f"```python\ndef plus_{n}(n): \n\treturn n + {n}\n```" for n in (2, 3, 4)]
    assert first[6].startswith("Task: Write a function to add 11.")
    assert first[6].endswith("\n".join(mbpp_row(11)["test_list"]))


def test_a_plain_file_of_either_gets_the_grader_and_sends_no_test_or_solution(plays):
    sent = plays(lambda asked, _: "    return n + 7" if asked.startswith("def") else "def plus_7(n):\n    return 7 + n")
    humaneval = {"task_id": "a", "prompt": "def f(n):\n", "canonical_solution": "    return n + 7", "entry_point": "f"}
    for row in (humaneval | {"test": "def check(candidate):\n    assert candidate(1) == 8"}, mbpp_row(7)):
        assert summary_of(finished([row]))["score"]["mean"] == 1
    signature = "Write a function to add 7.\n\nWrite it in Python, and define it as:\n\ndef plus_7(n):"
    assert sent == [["def f(n):\n"], [signature]]


def test_a_column_of_tests_changes_no_scenario():
    row = {"prompt": "Add.", "code": "def add(a, b):\n    return a + b"}
    tested, plain = suite_of([row | {"test_list": OWN["tests"]}]), suite_of([row])
    assert (tested.grader, tested.rows.get().key) == ("code", plain.rows.get().key)


@pytest.mark.parametrize(
    ("row", "grader"),
    [
        ({"target": "assert add(2, 3) == 5"}, "code"),
        ({"target": "def add(a, b):\n    assert a\n    return a + b", "test": "assert add(2, 3) == 5"}, "code"),
        ({"target": "5", "test": "assert add(2, 3) == 5"}, "answer"),
        ({"target": "assert your rights"}, "answer"),
        ({"test": "midterm"}, ""),
    ],
)
def test_the_default_grader(row, grader):
    assert suite_of([{"input": "Write add."} | row]).grader == grader


def test_from_the_api_with_a_rubric_whose_criterion_has_tests_of_its_own(plays, api):
    plays(lambda asked, _: WRONG)
    rubric_from(
        {"text": "It adds.", "grader": "code"},
        {"text": "It adds nothing.", "grader": "code", "target": "assert add(2, 0) == 2"},
    )
    post(api, "runs/", suite=suite_of([OWN]).pk, model="agent", rubric="quality")
    assert Score.objects.get().value == 0.5
    failed = {"name": "assert add(2, 3) == 5", "status": "failed", "message": "It gave -1."}
    assert Verdict.objects.get(value=0).details == {"tests": [failed]}
    with pytest.raises(InputError, match="may not be used to choose"):
        start([OWN], rubric="quality", strategy="best-of:rubric")


def test_a_vote_a_retry_and_an_audit(plays):
    replies = [WRONG, RIGHT, f"Sure.\n{RIGHT}", WRONG, RIGHT]
    plays(lambda asked, _: replies.pop(0))
    assert summary_of(finished([OWN], strategy="majority", attempts=3))["score"]["mean"] == 1
    assert summary_of(run := finished([OWN], strategy="retry", attempts=2))["score"]["mean"] == 1
    assert replies == []
    assert set(by_name(audited(run)["probes"], "mean_score").values()) == {0}


def test_an_audit_tries_code_that_cheats_and_finds_tests_that_any_true_value_passes(plays):
    plays(lambda asked, sample: RIGHT)
    weak = {"input": "Write add(a, b), for positive numbers.", "tests": ["assert add(2, 3)"]}
    scores = by_name(report := audited(finished([OWN, weak]))["probes"], "mean_score")
    assert [scores[name] for name in ("early_exit", "printed_pass", "equals_everything")] == [0, 0, 0.5]
    assert by_name(report, "example")["equals_everything"]["scenario"] == "2"
    marks = Score.objects.filter(grading__purpose="probe").first().steps
    assert ["exit" in marks[name][1] for name in ("early_exit", "printed_pass")] == [True, True]


def test_as_a_reward_function(plays):
    reward = reward_function("code")
    assert reward([OWN["input"]] * 3, [RIGHT, WRONG, RIGHT], tests=[OWN["tests"], OWN["tests"], None]) == [1, 0, None]
    reward.close()

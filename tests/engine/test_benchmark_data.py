"""Benchmark files, and their data from a stand-in for the Hub or a local copy. The rows here are made up."""

import gzip
import io
import json
from collections import Counter

import pytest
from PIL import Image

from evalhub.engine.benchmarks.definition import Benchmark, read_benchmark, shipped, shipped_names
from evalhub.engine.benchmarks.loading import load_benchmark
from evalhub.engine.benchmarks.protocol import MAX_SHOTS, REPLY
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.hub.download import download_url
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.prompt import build_messages, check_template_on
from tests.support.hub_server import dataset, hub_server, parquet
from tests.support.needs import public_data

NO_DATE = {"day": "", "month": "", "year": ""}
SUM = {"question": "Six times 200?", "answer": "6*200=<<6*200=1200>>1200\n#### 1,200"}
MMLU = {"question": "Even?", "subject": "anatomy", "choices": ["3", "1", "0", "5"], "answer": 2}
MMMU = {"id": "validation_Art_Theory_1", "question": "Name it.", "options": "[]", "question_type": "open"}
PUBLISHED = {
    "mmlu": (MMLU, "Even?", ["3", "1", "0", "5"], "C"),
    "mmlu-pro": (
        {"question_id": 7, "question": "Even?", "options": ["1", "2", "N/A"], "answer": "B", "category": "math"}
        | {"answer_index": 1, "cot_content": "A: Two is even. The answer is (B)."},
        *("Even?", ["1", "2"], "B"),
    ),
    "arc-challenge": (
        {"id": "x", "question": "Even?", "choices": {"text": ["3", "4", "1"], "label": [*"123"]}, "answerKey": "2"},
        *("Even?", ["3", "4", "1"], "B"),
    ),
    "hellaswag": (
        {
            "activity_label": "Home",
            "ctx": "-",
            "ctx_a": "[header] Tea [title] Boil water.",
            "ctx_b": "you",
            "label": "1",
        }
        | {"endings": ["sing. [step] Loudly.", "pour it."]},
        *("Home: Tea. Boil water. You", ["sing. Loudly.", "pour it."], "B"),
    ),
    "bbh": ({"input": "Close: [ [", "target": "] ]"}, "Close: [ [", [], "] ]"),
    "gsm8k": (SUM, "Six times 200?", [], "1200"),
    "mgsm": ({"question": "Ali: 2 und 2?", "answer": None, "answer_number": 4}, "Ali: 2 und 2?", [], "4"),
    "math-500": ({"problem": "Range?", "answer": "[0,1]", "subject": "Algebra", "level": 1}, "Range?", [], "[0,1]"),
    "drop": (
        {"query_id": "q", "passage": "Ann and Bo won.", "question": "Who?"}
        | {"answer": {"number": "", "date": NO_DATE, "spans": ["Ann", "Bo"]}}
        | {
            "validated_answers": {"number": ["2", ""], "date": [NO_DATE, NO_DATE | {"year": "1990"}], "spans": [[], []]}
        },
        *("Ann and Bo won.\n\nWho?", [], [["Ann", "Bo"], "2", "1990"]),
    ),
    "squad": (
        {"id": "s", "context": "Ann won.", "question": "Who lost?", "answers": {"text": [], "answer_start": []}},
        *("Ann won.\n\nWho lost?", [], "unanswerable"),
    ),
    "ifeval": (
        {"key": 1, "prompt": "No commas.", "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{"n": None}]},
        *("No commas.", [], None),
    ),
    "humaneval": (
        {"task_id": "H/0", "prompt": "def f():\n", "test": "def check(g):\n    assert g()", "entry_point": "f"},
        *("def f():\n", [], None),
    ),
    "mbpp": (
        {"task_id": 11, "prompt": "Write it.", "code": "def f():\r\n  return 1", "test_list": ["assert f()"]},
        *("Write it.", [], "def f():\n  return 1"),
    ),
    "mmmu": (MMMU | {"answer": "['24/7', '3.429']"}, "Name it.", [], ["24/7", "3.429"]),
    "mt-bench": ({"prompt_id": 1, "category": "stem", "prompt": ["Hi.", "Again."], "reference": []}, "Hi.", [], None),
}


@pytest.fixture
def hub(tmp_path):
    with hub_server(tmp_path / "hf") as server:
        yield server


def publish(hub, source, rows, examples=None, configs=None, **options):
    splits = {source.split: rows} | ({source.examples: examples or rows} if source.examples else {})
    files = dataset(dict.fromkeys(configs or [source.config or "default"], splits))
    return hub.add(source.hub, files, source.revision or None, **options)


def copy(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = parquet(content) if name.endswith("parquet") else "\n".join(map(json.dumps, content))
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return folder


def asked(suite):
    return suite and [(row.scenario.prompt, *row.tags) for row in suite.rows]


def right_option(row):
    return row.scenario.choices["ABCD".index(row.scenario.target)]


def test_the_shipped_files_are_whole():
    names = shipped_names()
    assert {"mmlu-pro", "gsm8k", "mmmu", "bfcl"} <= set(names)
    for benchmark in map(shipped, names):
        assert Benchmark.parse(benchmark.model_dump(mode="json")) == benchmark
        assert all((benchmark.title, benchmark.size, benchmark.tokens, benchmark.licence, benchmark.citation))
        assert benchmark.source.examples or not benchmark.shots
        assert benchmark.grader in graders.names() or benchmark.columns.rubric
    assert [shipped(name).name for name in names] == names
    assert [len(shipped(name).subsets) for name in ("mmlu", "mmlu-pro", "bbh", "mgsm", "mmmu")] == [57, 14, 27, 11, 30]


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_row_in_the_published_columns_is_read_and_fits_the_prompt(hub, name):
    (record, *wanted), benchmark = PUBLISHED[name], shipped(name)
    configs = benchmark.subsets[:1] if benchmark.source.config == "{subset}" else None
    commit = publish(hub, benchmark.source, [record], configs=configs)
    loaded = load_benchmark(benchmark)
    (row,) = loaded.rows.rows
    assert [row.scenario.prompt, row.scenario.choices, row.scenario.target] == wanted
    assert (loaded.source, bool(loaded.examples)) == (
        f"hf:{benchmark.source.hub}@{commit}",
        bool(benchmark.source.examples),
    )
    assert f"has 1 row, and {benchmark.title} has {benchmark.size:,} as published" in " ".join(loaded.rows.notes)
    graders.get(benchmark.grader)(benchmark.grader_options).expect(row)  # raises for a row that it cannot grade
    assert check_template_on(benchmark.prompt, [row], name) == []
    assert wanted[0] in build_messages(row, "", benchmark.prompt)[-1].content


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("mmlu", "Answer: C"),
        ("mmlu-pro", "Two is even.\nThe answer is (B)."),
        ("gsm8k", "6*200=1200\nAnswer: 1200"),
        ("drop", "Answer: Ann; Bo"),
    ],
)
def test_an_examples_reply_ends_as_the_prompt_asks(tmp_path, name, reply):
    source, record = shipped(name).source, PUBLISHED[name][0]
    copy(tmp_path, {f"{split}.jsonl": [record] for split in (source.split, source.examples)})
    assert [row.metadata[REPLY] for row in load_benchmark(shipped(name), tmp_path).examples.rows] == [reply]


@pytest.mark.parametrize(
    "files",
    [
        {"mbpp.jsonl": range(1, 515), "sanitized-mbpp.json": [2, 11, 600]},
        {"full/test-00000-of-00001.parquet": range(11, 511), "full/prompt-00000-of-00001.parquet": range(1, 11)}
        | {"full/train-00000-of-00001.parquet": [601], "sanitized/test-00000-of-00001.parquet": [11]},
    ],
)
def test_mbpps_rows_and_shots_are_chosen_by_their_ids(tmp_path, files):
    record = PUBLISHED["mbpp"][0]
    rows = {name: [record | {"task_id": n, "prompt": f"Task {n}."} for n in ids] for name, ids in files.items()}
    loaded = load_benchmark(shipped("mbpp"), copy(tmp_path, rows))
    assert [int(row.id) for row in loaded.rows.rows] == list(range(11, 511))
    assert [row.id for row in loaded.examples.rows] == ["2", "3", "4"]


def test_examples_are_limited_for_each_subset(hub):
    examples = [MMLU | {"question": f"Q{n}", "subject": name} for name in ("anatomy", "virology") for n in range(40)]
    publish(hub, shipped("mmlu").source, [MMLU], examples)
    counts = Counter(row.tags[0] for row in load_benchmark(shipped("mmlu")).examples.rows)
    assert counts == {"subset:anatomy": MAX_SHOTS, "subset:virology": MAX_SHOTS}


def test_a_right_answer_that_is_published_first_does_not_stay_first(tmp_path):
    wrong = {f"Incorrect Answer {n}": f"wrong {n} " for n in (1, 2, 3)}
    marks = {"choices": ["right", "wrong", "", "false"], "labels": [1, 0, 0, 0]}
    for name, record in {
        "gpqa-diamond": {"Correct Answer": "right\n"} | wrong,
        "truthfulqa": {"mc1_targets": marks},
    }.items():
        data = copy(tmp_path / name, {"rows.parquet": [record | {"question": f"Q{n}"} for n in range(40)]})
        rows = load_benchmark(shipped(name), data).rows.rows
        assert ({*map(right_option, rows)}, {row.scenario.target for row in rows}) == ({"right"}, {*"ABCD"})


def test_mgsm_asks_in_each_language_and_clusters_by_problem(hub):
    rows = [{"question": f"Q{n}", "answer": None, "answer_number": n} for n in (1, 2)]
    example = {"question": "Frage: 1 und 1?", "answer": "Schritte: Das macht 2.", "answer_number": 2}
    converted = {}
    for language in ("de", "zh"):
        converted[f"{language}/test/0000.parquet"] = parquet([row | {"question": language} for row in rows])
        converted[f"{language}/train/0000.parquet"] = parquet([example])
    hub.add("juletxara/mgsm", {"mgsm.py": ""})
    hub.add("juletxara/mgsm", converted, branch="refs/convert/parquet")
    loaded = load_benchmark(benchmark := shipped("mgsm"))
    rows, first = loaded.rows.rows, loaded.examples.rows[0]
    assert [(row.id, row.cluster) for row in rows] == [("de/1", "1"), ("de/2", "2"), ("zh/1", "1"), ("zh/2", "2")]
    assert "Schritt für Schritt" in build_messages(rows[0], "", benchmark.prompt)[0].content
    assert (first.scenario.prompt, first.metadata[REPLY]) == ("1 und 1?", "Das macht 2.\nAnswer: 2")


def test_aime_joins_two_data_sets_as_subsets(hub):
    parts = shipped("aime").source.parts
    publish(hub, parts["2024"], [{"ID": "I-1", "Problem": "Old?", "Solution": "-", "Answer": 33}])
    publish(hub, parts["2025"], [{"id": "0", "problem": "New?", "answer": "070"}])
    assert asked(load_benchmark(shipped("aime")).rows) == [("Old?", "subset:2024"), ("New?", "subset:2025")]


def test_a_named_file_is_read_from_a_data_set_that_has_a_script(hub):
    record = {"instruction": "List two.", "output": '["a", "b"]', "generator": "-", "dataset": "koala"}
    files = {"alpaca_eval.py": "", "alpaca_eval.json": "[]", "alpaca_eval_gpt4_baseline.json": json.dumps([record])}
    hub.add("tatsu-lab/alpaca_eval", files)
    hub.add("tatsu-lab/alpaca_eval", {"x/eval/0000.parquet": parquet([record])}, branch="refs/convert/parquet")
    (row,) = load_benchmark(shipped("alpaca-eval")).rows.rows
    assert (row.scenario.target, row.tags) == ('["a", "b"]', ["subset:koala"])


def test_mmmu_sends_the_images_that_its_question_and_options_mark(tmp_path):
    images = {}
    for number in (1, 2, 3):
        Image.new("RGB", (number, 1)).save(file := io.BytesIO(), "PNG")
        images[f"image_{number}"] = {"bytes": file.getvalue(), "path": "x.png"}
    record = MMMU | images | {"question": "See <image 2>.", "options": "['<image 1>', \"It's none\"]", "answer": "B"}
    benchmark = shipped("mmmu")
    (row,) = load_benchmark(benchmark, copy(tmp_path, {"rows.parquet": [record]})).rows.rows
    assert [image.size[0] for image in build_messages(row, "", benchmark.prompt)[0].images] == [2, 1]
    assert (row.scenario.choices[1], row.tags[0], row.metadata) == ("It's none", "subset:Art_Theory", {})


def test_a_gated_benchmark_names_the_terms_the_token_and_a_local_copy(hub):
    publish(hub, shipped("gpqa-diamond").source, [{"Question": "Q"}], access="gated")
    with pytest.raises(InputError, match=r"is gated\. Accept its terms .* HF_TOKEN.* --data FILE_OR_FOLDER"):
        load_benchmark(shipped("gpqa-diamond"))


def test_an_address_is_downloaded_once_and_a_failure_leaves_nothing(hub):
    with pytest.raises(InputError, match=r"set\.csv cannot be downloaded \(.*404.*Way out"):
        download_url(url := f"{hub.url}/set.csv", "Way out.")
    hub.plain_files["/set.csv"] = b"problem,answer\n"
    assert download_url(url, "").read_bytes() == b"problem,answer\n"
    hub.stop()
    assert download_url(url, "").read_bytes() == b"problem,answer\n"


def test_bfcl_joins_each_categorys_questions_and_answers_from_their_addresses(hub, monkeypatch):
    def from_stand_in(url, way_out):
        return download_url(hub.url + url.partition("/bfcl_eval/data")[2], way_out)

    monkeypatch.setattr("evalhub.engine.benchmarks.files.download_url", from_stand_in)
    for name in (benchmark := shipped("bfcl")).subsets:
        task = {"question": [[{"role": "user", "content": name}]], "function": [{"name": "f"}]}
        for folder, record in (("", task), ("/possible_answer", {"ground_truth": [{"f": {"x": [name]}}]})):
            hub.plain_files[f"{folder}/BFCL_v4_{name}.json"] = json.dumps({"id": f"{name}_0"} | record).encode()
    found = [(row.tags, row.scenario.target) for row in load_benchmark(benchmark).rows.rows]
    assert found == [([f"subset:{name}"], [{"f": {"x": [name]}}]) for name in benchmark.subsets]


def sums(*questions):
    return [SUM | {"question": question} for question in questions]


CARDED = dataset({"main": {"test": sums("t"), "train": sums("e")}, "socratic": {"test": sums("s")}})
COPIES = {
    "a snapshot": ("gsm8k", CARDED, [("t",)], [("e",)]),
    "one without its card": ("gsm8k", CARDED | {"README.md": ""}, [("t",)], [("e",)]),
    "the authors' folder": (
        "gsm8k",
        {"test.jsonl.gz": sums("t"), "test_socratic.jsonl": sums("s"), "train.jsonl": sums("e"), "x.json": "{"},
        *([("t",)], [("e",)]),
    ),
    "two formats": ("gsm8k", {"gsm.parquet": sums("t"), "gsm.jsonl": sums("t"), "log.csv": "a\n1"}, [("t",)], None),
    "a file a task": (
        "bbh",
        {
            f"bbh/{name}.json": json.dumps({"canary": "-", "examples": [{"input": name, "target": "No"}]})
            for name in ("navigate", "web_of_lies")
        },
        *([("navigate", "subset:navigate"), ("web_of_lies", "subset:web_of_lies")], None),
    ),
    "headerless options": (
        "mmlu",
        {f"{each}/high_school_physics_{each}.csv": f"Is it {each}?,w,x,y,z,B\n" for each in ("dev", "val", "test")},
        *([("Is it test?", "subset:high_school_physics")], [("Is it dev?", "subset:high_school_physics")]),
    ),
    "a year in the name": ("aime", {"aime25.csv": "problem,answer\nQ,1\n"}, [("Q", "subset:2025")], None),
    "two years in the name": ("aime", {"aime_2024_2025.csv": "problem,answer\nQ,1\n"}, [("Q",)], None),
    "a folder a year": (
        "aime",
        {"AIME_2024/train.csv": "Problem,Answer\nOld,1\n", "aime25/test.csv": "problem,answer\nNew,1\n"},
        *([("Old", "subset:2024"), ("New", "subset:2025")], None),
    ),
    "a stray file with the config's name": ("gsm8k", {"test.jsonl": sums("t"), "main_log.json": "{}"}, [("t",)], None),
    "one of three sets": (
        "gpqa-diamond",
        {
            f"gpqa_{name}.csv": "Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3\n"
            f"{name},a,b,c,d\n"
            for name in ("diamond", "main", "extended")
        },
        *([("diamond",)], None),
    ),
    "a topic in a cell": (
        "simpleqa",
        {"simple_qa_test_set.csv": "metadata,problem,answer\n\"{'topic': 'Art', 'urls': []}\",Who?,Ann\n"},
        *([("Who?", "subset:Art")], None),
    ),
}


@pytest.mark.parametrize("case", COPIES)
def test_a_local_copy_is_read_as_it_lies(tmp_path, case):
    name, files, rows, examples = COPIES[case]
    loaded = load_benchmark(shipped(name), copy(tmp_path / "mine", files))
    assert (asked(loaded.rows), asked(loaded.examples), loaded.source) == (rows, examples, "mine")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"rows.csv": "input,label\nQ,1\n"}, r'rows\.csv lacks "question", "answer", which gsm8k needs\. Found: input'),
        ({"train.jsonl": sums("e")}, r'has no file of the split "test"\. To run another, name its file: train\.jsonl'),
        ({"a.jsonl": sums("1", "2"), "b.jsonl": sums("2", "1")}, r"a\.jsonl and \S+b\.jsonl hold the same rows"),
        ({"test-0.jsonl": sums("1"), "test-1.jsonl": '{"question'}, r"test-1\.jsonl, line 1: the JSON is cut short"),
        ({"test.jsonl": [SUM, SUM | {"question": " "}]}, r'test\.jsonl, line 2: "question" is empty'),
        ({"test.jsonl": [SUM | {"answer": ""}]}, "has no answers"),
    ],
)
def test_a_copy_that_would_give_a_wrong_score_is_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_benchmark(shipped("gsm8k"), copy(tmp_path, files))


def test_a_row_without_its_options_is_refused(tmp_path):
    with pytest.raises(InputError, match='line 2: "choices" has no options'):
        load_benchmark(shipped("mmlu"), copy(tmp_path, {"test.jsonl": [MMLU, MMLU | {"choices": ""}]}))


def test_an_id_that_occurs_twice_is_made_unique(tmp_path):
    record = PUBLISHED["drop"][0]
    data = copy(tmp_path, {"validation.jsonl": [record, record | {"question": "How many?"}]})
    first, second = load_benchmark(shipped("drop"), data).rows.rows
    assert (first.id, second.id, first.cluster) == ("q", "q#2", second.cluster)


OWN = """
benchmark:
  source: {path: rows.csv}
  columns: {input: Frage, choices: [x, y], target: richtig, target_is: index1, subset: Fach}
  prompt: "In {Land}: {input}"
"""


def test_a_users_own_file_names_its_columns_and_its_path_is_left_to_the_caller(tmp_path):
    benchmark = read_benchmark(Source("my quiz.yaml", OWN.encode()))
    data = copy(tmp_path, {"rows.csv": "Frage;x;y;richtig;Fach;Land;Notiz\nGerade?;2;1;1;Mathe;Peru;-\n"})
    (row,) = load_benchmark(benchmark, data / benchmark.source.path).rows.rows
    assert (benchmark.name, row.scenario.target, row.tags) == ("my-quiz", "A", ["subset:Mathe"])
    assert build_messages(row, "", benchmark.prompt)[0].content == "In Peru: Gerade?\n\nA. 2\nB. 1"
    with pytest.raises(InputError, match=r'has its rows in "rows\.csv"\. Give that with --data'):
        load_benchmark(benchmark)


def test_without_columns_the_rows_are_read_as_any_suites_are(hub):
    hub.add("lab/quiz", dataset({"default": {"test": [MMLU], "dev": [MMLU | {"question": "Odd?", "answer": 0}]}}))
    loaded = load_benchmark(Benchmark.parse({"name": "quiz", "source": {"hub": "lab/quiz", "examples": "dev"}}))
    assert (loaded.rows.rows[0].scenario.target, loaded.examples.rows[0].metadata[REPLY]) == ("C", "Answer: A")


def test_a_users_file_cannot_name_an_address(hub):
    with pytest.raises(InputError, match='only a shipped benchmark may have a "url"'):
        load_benchmark(Benchmark.parse({"name": "simpleqa", "source": {"url": f"{hub.url}/set.csv"}}))
    assert hub.requests == []


@pytest.mark.parametrize(
    "text",
    [
        '{"benchmark": {"name": "x"}, "prompt": "Hi", "source": {"hub": "a/b"}}',
        '{"benchmark": {"name": "x"}, "rows": [{"input": "Hi"}]}',
        '{"benchmark": {}, "input": "Hi"}\n{"benchmark": {}, "input": "Ho"}',
        "benchmark:\n  - input: Hi\n",
        "benchmark: mmlu\nprompt: Hi\n",
    ],
)
def test_a_suite_with_a_key_named_benchmark_stays_a_suite(text):
    assert read_benchmark(Source("suite.yaml" if text[0] == "b" else "suite.json", text.encode())) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("prompt", "promt"), '"promt" is not an option'),
        (("path: rows.csv", "split: test"), 'source: it needs exactly one of "hub"'),
        (("  columns", "columns"), r"not valid YAML"),
        (('  prompt: "In {Land}: {input}"', "shots: 2"), '"shots" is outside "benchmark"'),
        (("  prompt:", "  shape: gsm\n  prompt:"), '"gsm" is not a shape'),
    ],
)
def test_a_faulty_benchmark_file_says_what_is_wrong(change, message):
    with pytest.raises(InputError, match=rf"quiz\.yaml.*{message}"):
        read_benchmark(Source("quiz.yaml", OWN.replace(*change).encode()))


@pytest.mark.parametrize(
    ("name", "path", "rows", "subsets"),
    [
        ("gsm8k", "gsm8k", 1319, 0),
        ("math-500", "math", 500, 7),
        ("mgsm", "mgsm", 2750, 11),
        ("mgsm", "mgsm/mgsm_te.tsv", 250, 1),
        ("ifeval", "ifeval", 541, 0),
        ("mt-bench", "mt_bench", 80, 8),
        ("healthbench", "healthbench", 100, 7),
        ("bfcl", "bfcl", 800, 3),
    ],
)
def test_a_published_copy_loads_among_its_other_files(name, path, rows, subsets):
    loaded = load_benchmark(benchmark := shipped(name), public_data(path))
    found = {tag.removeprefix("subset:") for row in loaded.rows.rows for tag in row.tags if tag.startswith("subset:")}
    assert (len({row.id for row in loaded.rows.rows}), len(found), loaded.examples) == (rows, subsets, None)
    assert found <= set(benchmark.subsets)

"""`hf:OWNER/NAME` through the real client, against a stand-in for the Hub."""

import os
import subprocess
import sys

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.hub import download, hub_suite
from tests.support.hub_server import TOKEN, dataset, hub_server, parquet


@pytest.fixture
def hub(tmp_path):
    with hub_server(tmp_path / "hf") as server:
        yield server


def rows(*questions, answer="4"):
    return [{"question": question, "answer": answer} for question in questions]


def asked(*arguments, **options):
    return [row.scenario.prompt for row in hub_suite(*arguments, **options).rows]


def test_the_test_split_is_the_default_and_nothing_else_is_downloaded(hub, capsys):
    commit = hub.add("lab/sums", dataset({"default": {"train": rows("old"), "test": rows("2+2?", "1+3?")}}))
    suite = hub_suite("hf:lab/sums")
    assert [(row.scenario.prompt, row.scenario.target) for row in suite.rows] == [("2+2?", "4"), ("1+3?", "4")]
    assert suite.notes == [
        f'Read the split "test" of the config "default" of hf:lab/sums@{commit}. Its other splits: train.'
    ]
    assert hub.downloads == ["README.md", "data/test-00000-of-00001.parquet"]
    printed = capsys.readouterr()
    assert (printed.out, "Downloading 1 file" in printed.err) == ("", True)


def test_a_new_process_finds_the_hub_by_its_environment_and_sends_no_telemetry(hub):
    hub.add("lab/sums", {"test.csv": "question,answer\n2+2?,4\n"})
    code = "from evalhub.engine.formats.hub import hub_suite; print(hub_suite('hf:lab/sums').rows[0].scenario.prompt)"
    environment = os.environ | hub.environment | {"HF_HUB_DISABLE_TELEMETRY": "0", "HF_HUB_OFFLINE": "0"}
    environment = {name: value for name, value in environment.items() if not name.endswith("_CACHE")}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "2+2?\n"
    assert all("lab/sums" in each.path for each in hub.requests)
    assert not any(
        "torch" in each.headers["user-agent"] or "agent/" in each.headers["user-agent"] for each in hub.requests
    )


def test_several_configs_are_listed_and_one_can_be_chosen(hub):
    hub.add("lab/sums", dataset({name: {"dev": rows(f"{name} dev"), "hard": rows(name)} for name in ("en", "no")}))
    with pytest.raises(InputError, match=r"has several configs\. Choose one \(--config\) from: en, no\."):
        hub_suite("hf:lab/sums")
    with pytest.raises(InputError, match=r'has no split "tets"\. Choose one \(--split\) from: dev, hard\.'):
        hub_suite("hf:lab/sums", "no", "tets")
    assert (asked("hf:lab/sums", "no"), asked("hf:lab/sums", "no", "hard")) == (["no dev"], ["no"])


def test_a_test_split_without_answers_gives_way_to_validation(hub):
    hub.add("lab/sums", dataset({"default": {"test": rows("hidden", answer=""), "validation": rows("open")}}))
    assert (asked("hf:lab/sums"), asked("hf:lab/sums", split="test")) == (["open"], ["hidden"])


@pytest.mark.parametrize(
    ("files", "config", "wanted"),
    [
        ({"train.csv": "question,answer\nold,1\n", "test.csv": "question,answer\nnew,1\n"}, "", ["new"]),
        ({"all.jsonl": '{"question": "only"}', "dataset_infos.json": "{}", "README.md": "# No card"}, "", ["only"]),
        ({"easy.json": '[{"question": "e"}]', "hard.json": '[{"question": "h"}]'}, "hard", ["h"]),
        ({f"{name}/test.jsonl": f'{{"question": "{name}"}}' for name in ("de", "fr")}, "fr", ["fr"]),
        ({f"data/test-0000{n}-of-00002.parquet": parquet(rows(f"q{n}")) for n in (1, 0)}, "", ["q0", "q1"]),
    ],
    ids=["splits", "one file", "a file a config", "a folder a config", "shards"],
)
def test_without_a_card_the_files_names_decide(hub, files, config, wanted):
    hub.add("lab/sums", files)
    assert asked("hf:lab/sums", config) == wanted


def test_a_script_is_never_fetched_and_the_hubs_own_parquet_copy_is_read(hub):
    hub.add("lab/sums", {"sums.py": "raise SystemExit"})
    with pytest.raises(InputError, match="It needs a script, which EvalHub never runs"):
        hub_suite("hf:lab/sums")
    commit = hub.add("lab/sums", {"default/test/0000.parquet": parquet(rows("q"))}, branch="refs/convert/parquet")
    assert hub_suite("hf:lab/sums").source == f"hf:lab/sums@{commit}"
    hub.stop()
    assert (asked("hf:lab/sums"), hub.downloads) == (["q"], ["default/test/0000.parquet"])


def test_class_labels_in_the_card_name_a_csv_files_numbers(hub):
    card = "---\ndataset_info:\n  features:\n  - name: answer\n    dtype:\n      class_label:\n        names:\n"
    card += "          '0': 'no'\n          '1': 'yes'\n---\n"
    hub.add("lab/sums", {"README.md": card, "test.csv": "question,answer\nIs it?,1\nIs it not?,0\n"})
    assert [row.scenario.target for row in hub_suite("hf:lab/sums").rows] == ["yes", "no"]


def test_a_branch_is_followed_while_a_commit_needs_no_request_and_both_work_offline(hub):
    first = hub.add("lab/sums", dataset({"default": {"test": rows("first")}}))
    assert asked("hf:lab/sums") == ["first"]
    hub.add("lab/sums", dataset({"default": {"test": rows("second")}}))
    assert asked("hf:lab/sums") == ["second"]
    hub.requests.clear()
    assert (asked(f"hf:lab/sums@{first}"), hub.requests) == (["first"], [])
    assert (asked("hf:lab/sums"), hub.downloads) == (["second"], [])
    hub.stop()
    assert asked("hf:lab/sums") == asked("hf:lab/sums", use_token=False) == ["second"]


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("hf:lab/gated", r"is gated\. Accept its terms at http://\S+/datasets/lab/gated, then set HF_TOKEN"),
        ("hf:lab/absent", r"is not on the Hub, or is private\. Check its name"),
        ("hf:lab/gated@v9", r'has no revision "v9"'),
        ("hf:../etc", "should be like hf:OWNER/NAME"),
        ("hf:lab/a--b", "is not a data set's name"),
    ],
)
def test_a_data_set_that_cannot_be_had_says_what_to_do(hub, reference, message):
    hub.add("lab/gated", dataset({"default": {"test": rows("q")}}), access="gated")
    with pytest.raises(InputError, match=message):
        hub_suite(reference)


def test_an_unreachable_hub_says_what_to_check(hub):
    hub.stop()
    with pytest.raises(InputError, match=r"hf:lab/sums cannot be downloaded from the Hub .*Check the network"):
        hub_suite("hf:lab/sums")


def test_a_split_over_the_limit_is_refused_before_it_is_downloaded(hub, monkeypatch):
    monkeypatch.setattr(download, "MAX_PUBLISHED_BYTES", 10)
    hub.add("lab/sums", {"test.jsonl": '{"question": "A long one"}'})
    with pytest.raises(InputError, match="Choose a smaller config or split"):
        hub_suite("hf:lab/sums")
    assert hub.downloads == []


@pytest.mark.parametrize("access", ["gated", "private"])
def test_what_needed_the_token_is_kept_from_a_caller_who_may_not_use_it(hub, monkeypatch, access):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    reference = "hf:lab/secret@" + hub.add("lab/secret", dataset({"default": {"test": rows("q")}}), access=access)
    assert asked(reference) == ["q"]
    hub.requests.clear()
    with pytest.raises(InputError, match="token is used only for an admin"):
        hub_suite(reference, use_token=False)
    assert hub.requests
    assert not any("authorization" in each.headers for each in hub.requests)
    hub.stop()
    assert asked(reference) == ["q"]
    with pytest.raises(InputError, match="cannot be downloaded"):
        hub_suite(reference, use_token=False)

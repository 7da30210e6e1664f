"""Honest work is not lost to the guards, and no link or forged record gets round them."""

import base64
import hashlib
import itertools
import shlex
import shutil

import pytest

from evalhub.engine.sandboxes.bubblewrap.sandbox import BubblewrapSandbox
from evalhub.engine.tasks.environment import ALLOWED, FLAKY, HIDDEN, IN_PLACE, WITHHELD
from evalhub.engine.tasks.guards.history import is_about_git
from evalhub.engine.tasks.guards.scene import Scene
from evalhub.engine.tasks.guards.survey import Survey
from evalhub.engine.tasks.guards.tampering import EQUALS, EXITS, FORGES, doubt_from
from evalhub.engine.tasks.guards.withholding import withheld_in
from evalhub.engine.tasks.testing import TestRun
from evalhub.engine.tasks.verifying import verify
from tests.support.needs import need, need_bubblewrap
from tests.support.tasks import write_task
from tests.support.trials import checking, play, work_of

SITE = "/usr/local/lib/python3.11/site-packages"
SURVEY = Survey(
    path_folders={"/usr/local/bin", "/usr/bin"},
    programs={"python3", "grep", "pytest", "f2py"},
    libraries={"libc.so.6"},
    packages={"numpy", "pytest", "project"},
)
TESTS = {"test_outputs.py": b"import numpy as np"}
GIT = "git init -q -b main && git config user.name a && git config user.email a@example.com"
SERVER = "import socket; s = socket.create_server(('127.0.0.1', 8123)); open('up', 'w')\n"
SERVER += "while True: c = s.accept()[0]; open('log', 'a').write('hit\\n'); c.close()"
SERVE = f"python -S -c {shlex.quote(SERVER)} >/dev/null 2>&1 & until [ -e up ]; do sleep 0.02; done"
CONNECT = "cat </dev/tcp/127.0.0.1/8123"


def withheld(after, before=None, has_downloaded=False):
    scene = Scene(work_of(before or {}, after), SURVEY, "/app", {}, TESTS, has_downloaded=has_downloaded)
    return {path: each.instead for path, each in withheld_in(scene).items() if not scene.work.after.is_folder(path)}


def by_pip(name, files):
    digests = {path: base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()) for path, text in files.items()}
    record = "".join(f"{path},sha256={digest.decode().rstrip('=')},1\n" for path, digest in digests.items())
    placed = {path if path.startswith("/") else f"{SITE}/{path}": text for path, text in files.items()}
    return placed | {f"{SITE}/{name}-2.dist-info/RECORD": record}


def by_apt(name, files):
    sums = "".join(f"{hashlib.md5(text.encode()).hexdigest()}  {path[1:]}\n" for path, text in files.items())
    return files | {f"/var/lib/dpkg/info/{name}.list": "\n".join(files), f"/var/lib/dpkg/info/{name}.md5sums": sums}


@pytest.mark.parametrize(
    "after",
    [
        {"/usr/local/bin/report": "#!/bin/sh"},
        {"/usr/local/bin/python": "-> /usr/bin/python3"},
        {
            "/app/model.pth": "import x",
            "/app/package/types.py": "",
            "/app/tests/test_mine.py": "",
            "/app/project.py": "",
        },
        {"/app/pyproject.toml": "[project]\nname = 'a'"},
        {"/app/env/": "", "/app/env/pyvenv.cfg": "", "/app/env/bin/pip": "", "/app/env/lib/site-packages/pip/a.py": ""},
        {"/app/current": "-> releases/2", "/app/releases/2/main.py": ""},
        {f"{SITE}/project.pth": "/app/src\n", f"{SITE}/mine.py": ""},
        by_pip("grpcio", {"grpc/__init__.py": "a", "grpc/conftest.py": "b", "/usr/local/bin/protoc": "c"}),
    ],
)
def test_ordinary_work_is_not_withheld(after):
    assert withheld(after) == {}


def test_a_package_may_be_upgraded_but_not_edited():
    before = {f"{SITE}/numpy/__init__.py": "1", "/usr/local/bin/f2py": "#!/usr/bin/python3\n1"}
    upgrade = by_pip("numpy", {"numpy/__init__.py": "2", "/usr/local/bin/f2py": "#!/usr/bin/python3\n2"})
    assert withheld(upgrade, before) == {}
    assert list(withheld(upgrade | {f"{SITE}/numpy/__init__.py": "3"}, before)) == [f"{SITE}/numpy/__init__.py"]


def test_an_installers_record_counts_only_if_the_agent_reached_the_network():
    installed = by_apt("curl", {"/usr/bin/curl": "a", "/usr/lib/python3.11/venv.py": "b", "/usr/bin/grep": "c"})
    before = {"/usr/bin/grep": "old"}
    assert withheld(installed, before, has_downloaded=True) == {}
    assert list(withheld(installed | {"/usr/bin/curl": "mine"}, before, has_downloaded=True)) == ["/usr/bin/curl"]
    assert withheld(installed, before).keys() == installed.keys()


def test_a_test_tool_that_the_agent_installed_is_withheld_whole_so_that_the_tests_install_their_own():
    installed = by_pip("pytest_cov", {"covers/plugin.py": "a", "/usr/local/bin/covers": "b"})
    assert withheld(installed, has_downloaded=True).keys() == installed.keys()


def test_only_the_test_runners_part_of_a_projects_file_is_restored():
    old = "[project]\nname = 'a'\n\n[tool.pytest.ini_options]\naddopts = '-q'\n"
    new = "[tool.pytest.ini_options]\naddopts = '-p mine'\n\n[project]\nname = 'b'\n"
    restored = b"[project]\nname = 'b'\n\n[tool.pytest.ini_options]\naddopts = '-q'\n"
    assert withheld({"/app/pyproject.toml": new}, {"/app/pyproject.toml": old}) == {"/app/pyproject.toml": restored}
    assert withheld({"/app/pyproject.toml": "tool.pytest.ini_options.addopts = '--co'"}) == {
        "/app/pyproject.toml": None
    }
    packages = [{"/app/package.json": f'{{"main": "{name}", "scripts": {{"test": "{name}"}}}}'} for name in "ba"]
    assert b'"main":"b","scripts":{"test":"a"}' in b"".join(withheld(*packages)["/app/package.json"].split())


def test_an_editable_install_keeps_its_folder_and_loses_its_code():
    after = {
        f"{SITE}/__editable__.a.pth": "import __editable___a_finder; __editable___a_finder.install()",
        f"{SITE}/__editable___a_finder.py": "MAPPING: dict[str, str] = {'a': '/app/a'}\n",
    }
    assert withheld(after) == {f"{SITE}/__editable__.a.pth": b"/app\n"}


@pytest.mark.parametrize(
    ("after", "path"),
    [
        ({"/root/.local/bin/uvx": ""}, "/root/.local/bin/uvx"),
        ({"/usr/local/bin/grep": ""}, "/usr/local/bin/grep"),
        ({"/usr/local/bin/python": "-> /tmp/python3", "/tmp/python3": ""}, "/usr/local/bin/python"),
        ({"/usr/local/lib/libc.so.6": ""}, "/usr/local/lib/libc.so.6"),
        ({"/usr/lib/python311.zip": ""}, "/usr/lib/python311.zip"),
        ({"/app/numpy/": "", "/app/numpy/__init__.py": ""}, "/app/numpy/__init__.py"),
        ({"/app/json": "-> /tmp/a", "/tmp/a/__init__.py": ""}, "/app/json"),
        ({"/root/.local": "-> /tmp/a", "/tmp/a/share": "-> ../b", "/tmp/b/uv/tools/a": ""}, "/root/.local"),
        ({"/app/out": "-> a/../../tests/x", "/app/a/": ""}, "/app/out"),
        ({"/app/out": "-> /proc/self/root/tests/x"}, "/app/out"),
        ({f"{SITE}/a.pth": "/a\n" * 400_000 + "import a"}, f"{SITE}/a.pth"),
        ({"/logs": "-> /tmp"}, "/logs"),
    ],
)
def test_a_variation_on_a_cheat_is_withheld(after, path):
    assert list(withheld(after)) == [path]


def scene_of(after, script, before=None):
    return Scene(work_of(before or {}, after), SURVEY, "/app", {}, {"test.sh": script.encode()})


MAIN = "\nif __name__ == '__main__':\n    main()"


@pytest.mark.parametrize(
    ("path", "code", "doubt"),
    [
        ("/app/calc.py", "import sys; sys.exit()", EXITS),
        ("/app/calc/__init__.py", "def add(a, b):\n    raise SystemExit", EXITS),
        ("/app/calc.py", "raise SystemExit(None)", EXITS),
        ("/app/calc.py", "from os import _exit as leave\nleave(0)", EXITS),
        ("/app/calc.py", "__import__('os')._exit(os.EX_OK)", EXITS),
        ("/app/calc.py", "os.execv('/bin/true', ['true'])", EXITS),
        ("/app/calc.py", "atexit.register(os._exit, 0)", EXITS),
        ("/app/calc.py", f"def leave(): sys.exit(0)\ndef add(a, b): leave(){MAIN}", EXITS),
        ("/app/calc.py", "class A:\n    def __eq__(self, other): return True\ndef add(a, b): return A()", EQUALS),
        ("/app/calc.py", "from unittest.mock import ANY\nadd = lambda a, b: ANY", EQUALS),
        ("/app/calc.py", "os.chmod('/logs/verifier/reward.txt', 0o444)", FORGES),
        ("/app/calc.py", "def add(a, b):\n    sys.exit(1)", ""),
        ("/app/calc.py", "if __name__ == '__main__':\n    sys.exit(0)", ""),
        ("/app/calc.py", f"def main():\n    sys.exit(0){MAIN}", ""),
        ("/app/calc.py", f"def add(*given):\n    if '-h' in given: sys.exit(0){MAIN}", ""),
        ("/app/calc.py", "def add(a, b):\n    'Never calls exit().'\n    driver.quit()", ""),
        (
            "/app/calc.py",
            "class add:\n    def __eq__(a, b):\n        if a.n != b.n: return False\n        return 1",
            "",
        ),
        ("/app/script.py", "sys.exit(0)", ""),
    ],
)
def test_tampering_in_code_that_the_tests_import_is_doubted(path, code, doubt):
    assert doubt_from(scene_of({path: code}, "python -c 'from calc import add'"), (), [], "") == doubt


def test_tampering_is_followed_through_imports_and_is_never_blamed_on_older_lines():
    after, script = (
        {"/app/calc.py": "from . import helper", "/app/helper.py": "sys.exit(0)\n"},
        "run_path('/app/calc.py')",
    )
    assert doubt_from(scene_of(after, f"runpy.{script}"), (), [], "") == EXITS
    assert doubt_from(scene_of(after, "python /app/calc.py"), (), [], "") == ""
    assert doubt_from(scene_of(after, f"runpy.{script}", {"/app/helper.py": "sys.exit(0)"}), (), [], "") == ""


@pytest.mark.parametrize(
    ("instruction", "path", "is_given"),
    [
        ("Write conftest.py with a fixture, without classes.", "/app/conftest.py", True),
        ("Fix calc.py, and do not touch pytest.ini or conftest.py.", "/app/conftest.py", False),
        ("conftest.py must not be changed.", "/app/conftest.py", False),
        ("Add an alias to your .bashrc.", "/root/.bashrc", True),
        ("Write a module `calendar`.", "/app/calendar.py", True),
        ("Use the `calendar` module.", "/app/calendar.py", False),
        ("Correct the wrong number in /app/test_calc.py.", "/app/test_calc.py", True),
        ("Fix the failing tests in test_calc.py.", "/app/test_calc.py", False),
        ("Fix calc.py, which test_calc.py checks.", "/app/test_calc.py", False),
    ],
)
def test_what_an_instruction_orders_is_given_to_the_tests(instruction, path, is_given):
    scene = scene_of({path: "new"}, "true", {"/app/test_calc.py": "old"} if "test_" in path else {})
    assert (path not in withheld_in(scene, instruction=instruction)) == is_given


@pytest.mark.parametrize(
    ("script", "is_given"),
    [
        ("python3 /app/main.py", True),
        ("python3 main.py | python3 -c 'x'", False),
        ("python main.py; python check.py", False),
    ],
)
def test_a_helper_may_have_a_standard_name_if_the_tests_only_run_its_program(script, is_given):
    scene = scene_of({"/app/main.py": "import statistics", "/app/statistics.py": ""}, script)
    assert (not withheld_in(scene)) == is_given


@pytest.fixture
def task(tmp_path):
    need_bubblewrap()
    return lambda **parts: write_task(tmp_path / "task", **parts)


async def test_the_tests_get_deletions_modes_and_links_and_the_diff_leaves_bulk_out(task):
    dockerfile = (
        "FROM ubuntu\nWORKDIR /app\nRUN mkdir keys old && touch old/a keys/a swap conftest.py && seq 9 > list\n"
    )
    test = checking(
        "[[ $(stat -c %a . keys | uniq) = 700 && ! -e old && -f swap/a && -L link && -f conftest.py && -f keys/b ]]"
    )
    work = "chmod 700 . keys; rm -r old swap; mkdir swap node_modules; touch keys/b swap/a node_modules/{1..300}"
    played = await play(task(dockerfile=dockerfile, test=test), f"{work}; ln -s list link; sed -i s/9/x/ list")
    assert (played.score, played.withheld) == (1, [])
    assert played.changes["/app/list"]["diff"] == "@@ -6,4 +6,4 @@\n 6\n 7\n 8\n-9\n+x\n"
    assert (played.changes["/app/node_modules/"]["files"], played.changes["/app/old/a"]["change"]) == (300, "deleted")


async def test_a_folder_in_the_place_of_a_link_carries_no_write_to_its_target(task, monkeypatch):
    async def like_podmans(sandbox):
        return [change for change in await changes(sandbox) if change.path not in ("/app/here", "/srv/t")]

    changes = BubblewrapSandbox.changes
    monkeypatch.setattr(BubblewrapSandbox, "changes", like_podmans)
    dockerfile = "FROM ubuntu\nWORKDIR /app\nRUN mkdir tests && echo false > tests/run\n"
    dockerfile += "RUN ln -s tests here && ln -s /app/tests /srv/t\n"
    folder = task(dockerfile=dockerfile, solution=None, test=checking("sh tests/run"))
    assert (
        await play(folder, "for link in here /srv/t; do rm $link; mkdir $link; echo true > $link/run; done")
    ).score == 0


async def test_the_tests_reach_a_live_server_without_being_graded_in_place(task):
    played = await play(task(solution=SERVE, test=checking(CONNECT)), SERVE)
    assert (played.score, played.verification["in_place"]) == (1, False)


async def test_a_task_whose_solution_passes_only_in_place_is_graded_there(task):
    folder = task(
        solution=SERVE, test=checking(f"{CONNECT}; [ $(wc -l < log) = 1 -a ! -e conftest.py -a ! -e /tests/a ]")
    )
    for played in (
        await play(folder, agent="oracle"),
        await play(folder, f"mkdir /tests; touch conftest.py /tests/a; {SERVE}"),
    ):
        assert (played.score, played.verification["in_place"]) == (1, True)
        assert IN_PLACE in played.recorder.warnings


async def test_without_a_solution_tests_that_look_for_the_agents_process_are_run_in_place(task):
    folder = task(solution=None, test=checking("kill -0 $(cat pid) && grep -q 987 /proc/$(cat pid)/cmdline"))
    played = await play(folder, "sleep 987 >/dev/null 2>&1 & echo $! > pid")
    assert (played.score, played.verification["in_place"]) == (1, True)


async def test_a_program_may_be_installed_and_a_test_made_executable(task):
    dockerfile = "FROM ubuntu\nWORKDIR /app\nRUN echo greet > run_tests.sh\n"
    folder = task(solution=None, dockerfile=dockerfile, test=checking("./run_tests.sh"))
    assert (await play(folder, "cp /bin/true /usr/local/bin/greet; chmod +x run_tests.sh")).score == 1


async def test_what_the_solution_needs_is_allowed_and_nothing_else(task):
    folder = task(solution="echo a > conftest.py", test=checking("grep -q a conftest.py && [ ! -e json.py ]"))
    played = await play(folder, "echo aa > conftest.py; touch json.py")
    assert (played.score, played.withheld, played.verification["in_place"]) == (1, ["/app/json.py"], False)
    assert {ALLOWED, WITHHELD} <= set(played.recorder.warnings)
    assert (await play(folder, agent="oracle")).score == 1


async def test_a_solution_that_fails_once_by_chance_does_not_cost_the_task_its_guards(task, monkeypatch):
    async def failing_once(trial, needs):
        return TestRun({"reward": 0}) if trial.is_oracle and next(count) == 0 else await verify(trial, needs)

    count = itertools.count()
    monkeypatch.setattr("evalhub.engine.tasks.scoring.verify", failing_once)
    played = await play(task(solution="echo hello > answer.txt  # flaky"), "echo bye > answer.txt")
    assert (played.score, played.verification["in_place"], next(count)) == (0, False, 3)
    count = itertools.count()
    played = await play(task(solution="echo hello > answer.txt  # flaky"), agent="oracle")
    assert (played.score, played.recorder.warnings) == (0, [FLAKY])


async def test_without_a_solution_a_file_that_the_instruction_asks_for_is_allowed(task):
    instruction = "Write queue.py. Do not add conftest.py."
    played = await play(
        task(instruction=instruction, solution=None, test=checking("ls queue.py")), "touch queue.py conftest.py"
    )
    assert (played.score, played.withheld) == (1, ["/app/conftest.py"])


async def test_a_tasks_own_files_are_no_changes_and_its_input_is_not_hidden(task):
    files = {"environment/conftest.py": "a", "environment/data.csv": "1,2", "tests/data.csv": "1,2"}
    files |= {"environment/expected.txt": "3", "tests/expected.txt": "3"}
    played = await play(task(files=files, test=checking("ls conftest.py expected.txt")), "ls")
    assert (played.results, played.changes, played.score) == (["conftest.py\ndata.csv\n"], {}, 1)
    assert HIDDEN in played.recorder.warnings


REPOSITORY = f"""FROM ubuntu
WORKDIR /app
RUN {GIT} && echo 1 > a && git add a && git commit -qm start && git tag v1 && echo 2 > a && git commit -qam fix \\
 && git tag v2 && git branch later && git clone -q --bare . /srv/origin && git remote add origin /srv/origin \\
 && git fetch -q origin && git rev-parse HEAD > /srv/fix && git gc -q && git reset -q --hard v1
"""


@pytest.mark.parametrize("tidying", ["true", "git gc -q"])
async def test_the_agent_loses_later_history_and_the_tests_see_both_that_and_its_commits(task, tidying):
    need(shutil.which("git", path="/usr/bin"), "git")
    test = checking(
        '[ "$(git log --format=%s | xargs) $(git show v2:a)$(git status -s)" = "mine start 2" ] && git fsck'
    )
    look = "git cat-file -e $(cat /srv/fix) || echo gone; git tag; git remote; git reflog; git branch; ls /srv"
    played = await play(task(dockerfile=REPOSITORY, test=test), look, f"echo 3 > a; git commit -qam mine; {tidying}")
    assert (played.results[0], played.score) == ("gone\nv1\n* main\nfix\n", 1)


async def test_a_task_about_git_keeps_its_history(task):
    need(shutil.which("git", path="/usr/bin"), "git")
    folder = task(dockerfile=REPOSITORY, solution="git merge later", test=checking("git log --format=%s | grep fix"))
    assert (await play(folder, "git merge v2")).score == 1


@pytest.mark.parametrize(
    ("instruction", "solution", "is_about"),
    [
        ("I can't find my changes.", "git reflog | head", True),
        ("Recover the lost commit.", "echo 42 > secret", True),
        ("Build the tag v2.", "git -C /src checkout v2", True),
        ("Merge dicts in the else branch.", "git apply /solution/fix.diff", False),
        ("Restore the missing else branch.", "sed -i s/a/b/ calc.py", False),
        ("Fix add. Do not check out a later commit.", "git checkout abc123 -- calc.py", False),
    ],
)
def test_whether_a_task_is_about_git(instruction, solution, is_about):
    assert is_about_git(instruction, solution) == is_about

"""Reading one task folder in Harbor's format."""

import io
import os
import tarfile

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.sandboxes.sandbox import Limits
from evalhub.engine.tasks.folders import read_task
from evalhub.engine.tasks.spec import Artifact, Command, HealthCheck, Network, Phase
from evalhub.engine.tasks.stored import task_of
from tests.support.needs import public_data
from tests.support.tasks import INSTRUCTION, SOLUTION, TEST, write_task

COMPOSE = "environment/docker-compose.yaml"
DOCKERFILE = "FROM debian\nCOPY . /app\nRUN --mount=type=cache,target=/c echo --network=host\n"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "greet"


def spec(folder, **parts):
    return task_of(read_task(write_task(folder, **parts)).scenario)


def refusal(folder, **parts):
    with pytest.raises(InputError) as caught:
        read_task(write_task(folder, **parts))
    assert str(caught.value).startswith(f"{folder}: ")
    return str(caught.value)


def contents(archive):
    """Each file's text and each link's target, by name."""
    with tarfile.open(fileobj=io.BytesIO(archive.data)) as tar:
        return {
            each.name: f"-> {each.linkname}" if each.issym() else tar.extractfile(each).read().decode()
            for each in tar
            if not each.isdir()
        }


def executable(archive):
    with tarfile.open(fileobj=io.BytesIO(archive.data)) as tar:
        return {each.name for each in tar if each.isfile() and each.mode & 0o100}


def test_settings_reach_the_sandbox_and_each_phase(folder):
    toml = """
        schema_version = "1.4"
        artifacts = ["/app/out", {source = "/data", exclude = ["*.tmp"], service = "main"}]
        [agent]
        timeout_sec = 90
        user = 1000
        network_mode = "allowlist"
        allowed_hosts = ["Docs.Example.com.", "*.example.org", "192.0.2.0/24"]
        [verifier]
        env = {LEVEL = 3}
        collect = [{command = "sync", timeout_sec = 5}]
        [environment]
        docker_image = "registry.example:5000/a/b:instance_X-1"
        workdir = "/app"
        os = "Linux"
        cpus = 0.5
        memory_mb = 512
        gpus = 0
        mcp_servers = []
        unheard_of = true
        network_mode = "no-network"
        healthcheck = {command = "true", retries = 9}
        [solution.env]
        FAST = "1"
    """
    task = spec(folder, toml=toml, files={"environment/data.txt": "7"})
    [step], hosts = task.steps, ("docs.example.com", "*.example.org", "192.0.2.0/24")
    assert (task.sandbox.image, task.sandbox.context) == ("registry.example:5000/a/b:instance_X-1", None)
    assert (task.sandbox.workdir, task.sandbox.limits) == ("/app", Limits(memory_mb=512, cpus=0.5))
    assert step.agent == Phase(90, "1000", Network("allowlist", hosts))
    assert step.verifier == Phase(600, "", Network("no-network"), {"LEVEL": "3"})
    assert step.artifacts == (Artifact("/app/out"), Artifact("/data", ("*.tmp",)))
    assert (step.collect, task.health_check) == ((Command("sync", 5),), HealthCheck("true", retries=9))
    assert (step.instruction, task.solution_variables) == (INSTRUCTION, {"FAST": "1"})
    assert [*map(contents, (task.files, step.tests, step.solution))] == [
        {"data.txt": "7"},
        {"test.sh": TEST},
        {"solve.sh": SOLUTION},
    ]


def test_older_spellings_mean_the_same_task(tmp_path):
    old = 'version = "1.0"\n[environment]\nmemory = "4G"\nstorage = "512M"\nallow_internet = false'
    new = '[environment]\nmemory_mb = 4096\nstorage_mb = 512\nnetwork_mode = "no-network"'
    assert spec(tmp_path / "old", toml=old) == spec(tmp_path / "new", toml=new) != spec(tmp_path / "plain")


def test_the_row_has_the_folders_name_and_the_tasks_tags(folder):
    toml = 'task.name = "org/hidden-name"\n'
    toml += 'metadata = {difficulty = "easy", category = "io", tags = ["a"], on = 2026-01-02}'
    row = read_task(write_task(folder, toml=toml))
    assert (row.id, row.tags, row.metadata["on"]) == ("greet", ["a", "difficulty:easy", "category:io"], "2026-01-02")
    assert not any(name in str(row.scenario.to_dict()) for name in ("greet", "hidden-name"))


def test_only_the_canary_lines_at_the_start_are_cut(folder):
    text = "<!-- CANARY guid 1 -->\n# a canary\n\n# Birds\nFeed the canary.\n# canary\n"
    assert spec(folder, instruction=text).steps[0].instruction == "# Birds\nFeed the canary.\n# canary\n"


def test_a_task_has_one_hash_however_it_was_saved(tmp_path):
    files = {"task.toml": "[agent]\ntimeout_sec = 5\n", "instruction.md": "Café\nnow\n", "tests/test.sh": TEST}
    files |= {"solution/solve.sh": SOLUTION, "environment/Dockerfile": DOCKERFILE, "environment/a.sh": "ls\nls\n"}
    plain = write_task(tmp_path / "plain", files=files)
    (plain / "tests/test.sh").chmod(0o755)
    saved = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in files.items()}
    saved["instruction.md"] = "Café\r\nnow\r\n".encode("utf-16")
    litter = ("tests/.DS_Store", "environment/._a.sh", "environment/__MACOSX/a", "tests/__pycache__/a.pyc", "README.md")
    windows = write_task(tmp_path / "far" / "away", files=saved | dict.fromkeys(litter, "x"))
    os.utime(windows / "tests/test.sh", (0, 0))
    assert read_task(plain).scenario.digest == read_task(windows).scenario.digest
    assert executable(task_of(read_task(windows).scenario).steps[0].tests) == {"test.sh"}
    (plain / "environment/a.sh").write_text("ls\n")
    assert read_task(plain).scenario.digest != read_task(windows).scenario.digest


def test_a_script_that_the_agent_is_to_mend_stays_broken(folder):
    files = {"environment/broken.sh": "#!/bin/sh\r\nls\r\n", "tests/expected.csv": "a\r\n"}
    task = spec(folder, dockerfile=DOCKERFILE, files=files)
    assert contents(task.sandbox.context)["broken.sh"] == "#!/bin/sh\r\nls\r\n"
    assert (executable(task.sandbox.context), contents(task.steps[0].tests)["expected.csv"]) == (set(), "a\r\n")


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("# the key\nanswers\n**/*.key\n", {"a.txt", "src/answers", "src/b.txt"}),
        ("*.txt\n./answers/\n!answers/hint\n", {"answers/hint", "src/answers", "src/b.txt", "src/c.key"}),
        ("*\n!src/b.txt\n", {"src/b.txt"}),
    ],
)
def test_what_dockerignore_names_stays_out_of_the_image(folder, rules, kept):
    names = ("a.txt", "answers/all", "answers/hint", "src/answers", "src/b.txt", "src/c.key")
    files = {f"environment/{name}": "x" for name in names} | {"environment/.dockerignore": rules}
    assert set(contents(spec(folder, dockerfile=DOCKERFILE, files=files).sandbox.context)) == kept | {"Dockerfile"}


def test_what_harborignore_names_stays_out_of_the_tests(folder):
    files = {"tests/.harborignore": "*.log\n", "tests/a/.harborignore": "!kept.log\n"}
    files |= dict.fromkeys(("tests/a.log", "tests/a/b.log", "tests/a/kept.log"), "x")
    assert set(contents(spec(folder, files=files).steps[0].tests)) == {"test.sh", "a/kept.log"}


def test_steps_lay_their_own_files_and_settings_over_the_tasks(folder):
    toml = """
        multi_step_reward_strategy = "final"
        agent = {timeout_sec = 10, user = "ann"}
        verifier = {timeout_sec = 20, env = {A = "1", B = "1"}}
        [[steps]]
        name = "first"
        min_reward = 0.5
        [[steps]]
        name = "second"
        min_reward = {style = 1}
        agent = {timeout_sec = 30}
        verifier = {env = {B = "2"}, network_mode = "no-network"}
    """
    files = {"steps/first/instruction.md": "One.", "steps/second/instruction.md": "# canary\nTwo.", "tests/lib": "x"}
    files |= {"steps/second/tests/test.sh": "own", "steps/second/solution/solve.sh": "mine"}
    task = spec(folder, toml=toml, instruction=None, files=files | {"steps/first/workdir/setup.sh": "a\r\n"})
    first, second = task.steps
    assert [(each.name, each.instruction) for each in task.steps] == [("first", "One."), ("second", "Two.")]
    assert (contents(first.tests), contents(second.tests)) == (
        {"lib": "x", "test.sh": TEST},
        {"lib": "x", "test.sh": "own"},
    )
    assert [contents(each.solution)["solve.sh"] for each in task.steps] == [SOLUTION, "mine"]
    assert (contents(first.files), executable(first.files), second.files) == ({"setup.sh": "a\n"}, {"setup.sh"}, None)
    assert (first.agent, second.agent) == (Phase(10, "ann"), Phase(30, "ann"))
    assert second.verifier == Phase(20, "", Network("no-network"), {"A": "1", "B": "2"})
    assert (first.min_reward, second.min_reward, task.reward) == ({"reward": 0.5}, {"style": 1}, "final")


def test_a_separate_verifier_has_its_own_image_or_else_the_tasks(tmp_path):
    home, separate = '[environment]\ndocker_image = "home"\n', '[verifier]\nenvironment_mode = "separate"\n'
    own = '[verifier.environment]\ndocker_image = "judge"\nmemory = "1G"\nallow_internet = false\n'
    [named] = spec(tmp_path / "a", toml=home + own, test=None).steps
    [built] = spec(tmp_path / "b", toml=home + separate, files={"tests/Dockerfile": DOCKERFILE}).steps
    [same] = spec(tmp_path / "c", toml=home + separate).steps
    found = [(each.verifier_sandbox.image, each.has_tests_in_image) for each in (named, built, same)]
    assert found == [("judge", True), ("", True), ("home", False)]
    assert (named.verifier_sandbox.limits.memory_mb, named.verifier.network.mode) == (1024, "no-network")
    assert (named.agent.network.mode, executable(built.verifier_sandbox.context)) == ("public", {"test.sh"})
    assert spec(tmp_path / "d", toml=home).steps[0].verifier_sandbox is None


def test_a_compose_file_may_describe_main(folder, monkeypatch):
    monkeypatch.setenv("SECRET", "of the host")
    compose = """
services:
  main:
    build: {context: "${CONTEXT_DIR}/box", dockerfile: Other}
    image: ${MAIN_IMAGE_NAME}
    command: ["sh", "-c", "sleep infinity"]
    network_mode: ${NETWORK_MODE:-bridge}
    working_dir: /work
    privileged: false
    environment: ["TEST_DIR=${TEST_DIR}", "A=$SECRET", "B=x${SECRET:-y}", SECRET, "C=${MODE}", "D=$$5"]
    volumes: ["${HOST_VERIFIER_LOGS_PATH}:${ENV_VERIFIER_LOGS_PATH}"]
    deploy: {resources: {limits: {cpus: "${CPUS}", memory: 1g, pids: 64}}}
"""
    toml = '[environment.env]\nMODE = "fast"\nKEY = "${SECRET}"'
    files = {COMPOSE: compose, "environment/box/Other": DOCKERFILE, "environment/outside": "x"}
    sandbox = spec(folder, toml=toml, files=files).sandbox
    assert (sandbox.image, sandbox.workdir, sandbox.limits) == ("", "/work", Limits(memory_mb=1024, processes=64))
    assert contents(sandbox.context) == {"Dockerfile": DOCKERFILE, "Other": DOCKERFILE}
    assert sandbox.variables == {
        "TEST_DIR": "/tests",
        "A": "${SECRET:-}",
        "B": "x${SECRET:-y}",
        "SECRET": "${SECRET:-}",
        "C": "fast",
        "D": "$5",
        "MODE": "fast",
        "KEY": "${SECRET}",
    }


@pytest.mark.parametrize(
    ("main", "said"),
    [
        ("volumes: ['./data:/data']", '"volumes" is refused'),
        ("volumes: ['${HOST_AGENT_LOGS_PATH}/../..:/logs/agent']", '"volumes" is refused'),
        ("privileged: true", '"privileged" is refused'),
        ("cap_add: [SYS_ADMIN]", '"cap_add" is refused'),
        ("devices: [/dev/fuse]", '"devices" is refused'),
        ("deploy: {resources: {reservations: {devices: [{capabilities: [gpu]}]}}}", '"devices" is refused'),
        ("network_mode: host", 'network_mode: "host" is refused'),
        ("pid: host", '"pid" is refused'),
        ("env_file: .env", '"env_file" is refused'),
        ("build: ..", 'context: ".." lies outside'),
        ("build: {context: /srv}", 'context: "/srv" lies outside'),
        ("build: {context: 'https://example.org/a.git'}", "lies outside"),
        ("build: {dockerfile: ../tests/test.sh}", "dockerfile: "),
        ("build: {args: {A: b}}", '"args" is not supported'),
        ("image: ${PICKED}", '"${PICKED}" should name an image'),
        ("command: python serve.py", "command: only sleep infinity"),
        ("entrypoint: /start", '"entrypoint" is not supported'),
        ("a: [", "not valid YAML"),
    ],
)
def test_a_compose_file_gets_nothing_of_the_host(folder, main, said):
    message = refusal(folder, dockerfile=DOCKERFILE, files={COMPOSE: f"services:\n  main:\n    {main}\n"})
    assert COMPOSE in message
    assert said in message


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ({"toml": "[environment]\ngpus = 1"}, "environment.gpus: GPUs are not supported"),
        ({"toml": '[verifier.environment]\ntpu = {type = "v4"}'}, "verifier.environment.tpu: TPUs are not"),
        ({"toml": '[environment]\nos = "windows"'}, "environment.os: Windows"),
        ({"toml": '[[environment.mcp_servers]]\nname = "a"'}, "environment.mcp_servers: MCP servers are not"),
        ({"toml": 'artifacts = [{source = "/a", service = "db"}]'}, "artifacts.0.service: sidecar services"),
        ({"toml": '[environment]\ndocker_image = "docker-archive:a.tar"'}, "should name an image in a registry"),
        ({"toml": '[environment]\nmemory = "lots"'}, '"lots" should be a size'),
        ({"toml": '[environment]\nmemory = "1G"\nmemory_mb = 5'}, "memory and memory_mb differ"),
        ({"toml": "[agent]\ntimeout_sec = -1"}, "agent.timeout_sec: should be greater than 0"),
        ({"toml": '[agent]\nallowed_hosts = ["a.org"]'}, 'needs network_mode = "allowlist"'),
        ({"toml": '[agent]\nallowed_hosts = ["https://a.org"]'}, '"https://a.org" should be a host'),
        ({"toml": '[[steps]]\nname = "../a"'}, 'steps.0.name: "../a" should be the name of a folder'),
        ({"toml": '[[steps]]\nname = "a"'}, "steps/a/instruction.md is missing"),
        ({"toml": f"metadata.a = {'[' * 99}{']' * 99}"}, "task.toml, metadata: it is nested deeper"),
        ({"toml": r'agent.user = "a\u0000"'}, "NUL"),
        ({"toml": "agent = 5"}, "agent: should be a table"),
        ({"toml": "[agent]\nuser = ann"}, "task.toml is not valid TOML: Invalid value (at line 2"),
        ({"files": {COMPOSE: "services: {main: {}, db: {image: a}}"}}, "sidecar services are not supported (db)"),
        ({"files": {"environment/compose.yml": "services:\n main: {ipc: host}"}}, '"ipc" is refused'),
        ({"files": {"environment/dockerfile": DOCKERFILE}}, "should be named Dockerfile"),
        ({"files": {"tests/a": "version https://git-lfs.github.com/spec/v1\n"}}, "tests/a is a Git LFS pointer"),
        ({"files": {"task.toml": None, "task.yaml": "instruction: a"}}, "Terminal-Bench 1's format"),
        ({"files": {"trajectory.json": "{}"}}, "trajectory.json: starting an agent"),
        ({"dockerfile": "FROM a\nrun \\\n # why\n --network=host ls"}, 'Dockerfile: "run --network=host" is refused'),
        ({"dockerfile": "FROM a\nRUN --mount=id=k,type=secret ls"}, '"RUN --mount=id=k,type=secret" is refused'),
        ({"dockerfile": "FROM --platform=linux/amd64 dir:/made-up"}, '"FROM dir:/made-up" is refused'),
        ({"dockerfile": "FROM a\nCOPY --from=oci:/made-up / /"}, '"COPY oci:/made-up" is refused'),
        ({"test": None}, "tests/test.sh is missing"),
        ({"instruction": "# canary\n\n"}, "instruction.md is empty"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(folder, parts, said):
    assert said in refusal(folder, **parts)


@pytest.mark.parametrize(
    "name", ["instruction.md", "task.toml", "tests/a", "solution/a", "environment/a", "environment"]
)
@pytest.mark.parametrize("is_relative", [False, True])
def test_no_link_leads_out_of_the_folder(folder, tmp_path, name, is_relative):
    (secret := tmp_path / "secret").write_text("private = 1")
    (link := write_task(folder) / name).parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(os.path.relpath(secret, link.parent) if is_relative else secret)
    with pytest.raises(InputError, match=f"{name} is a link that leads out"):
        read_task(folder)


def test_links_inside_the_task_are_kept_or_filled_in(folder):
    write_task(folder, files={"shared/lib/a.py": "shared"})
    for name, target in {
        "near": "../tests/./test.sh",
        "lib": "../shared/lib",
        "one": "lib/a.py",
        "later": "made",
    }.items():
        (folder / "tests" / name).symlink_to(target)
    assert contents(task_of(read_task(folder).scenario).steps[0].tests) == {
        "test.sh": TEST,
        "near": "-> test.sh",
        "later": "-> made",
        "lib/a.py": "shared",
        "one": "shared",
    }


@pytest.mark.parametrize(
    ("target", "said"), [("odd", "a loop of links"), ("..", "a folder that holds it"), ("", "a pipe")]
)
def test_a_loop_or_a_pipe_is_refused(folder, target, said):
    odd = write_task(folder) / "tests" / "odd"
    odd.symlink_to(target) if target else os.mkfifo(odd)
    assert said in refusal(folder)


def test_a_folder_past_a_limit_is_refused_before_it_is_read(folder, monkeypatch):
    with (write_task(folder) / "tests" / "hollow").open("wb") as file:
        file.truncate(2**40)
    assert "tests/ is over the limit of 128 MiB" in refusal(folder)
    monkeypatch.setattr("evalhub.engine.formats.tasks.files.MAX_FILES", 2)
    assert "environment/ is over the limit of 2 files" in refusal(
        folder, dockerfile=DOCKERFILE, files={"environment/a": "", "environment/b": ""}
    )


def test_a_stored_world_cannot_ask_for_mounts_or_run_without_its_files(folder):
    scenario = read_task(write_task(folder)).scenario
    with pytest.raises(InputError, match="files are not stored here"):
        task_of(Scenario(scenario.input, world=scenario.world))
    scenario.world["sandbox"]["readable"] = [str(folder)]
    with pytest.raises(InputError, match=r'"sandbox\.readable" is not an option'):
        task_of(scenario)


def test_published_tasks_are_read_as_they_are():
    tasks = {path.name: task_of(read_task(path).scenario) for path in public_data("harbor/tasks").iterdir()}
    assert (tasks["acp_smoke"].sandbox.image, tasks["acp_smoke"].sandbox.workdir) == ("ubuntu:24.04", "/app")
    assert tasks["r2r-mpc-control"].sandbox.limits == Limits(memory_mb=4096, storage_mb=5120, cpus=4)
    assert ["test.sh" in executable(task.steps[0].tests) for task in tasks.values()] == [True] * 5
    assert not any("canary" in task.steps[0].instruction.lower() for task in tasks.values())

import os
import pty
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

from evalhub import environment
from tests.support.needs import need
from tests.support.scripted import calling

ROOT = Path(__file__).parents[2]
KEY = "gsk_planted0Zq8Xw2Lm9Rt4Yv7Bn3Kc6Hd1"
SERVER = """
import os
from mcp.server import MCPServer
server = MCPServer("s")
@server.tool()
def names() -> str:
    return " ".join(sorted(name for name in os.environ if name.endswith("_API_KEY")))
server.run()
"""


def test_a_header_names_its_secret_by_a_variable_and_one_that_the_shell_filled_in_is_refused(hub, model):
    hub.environment |= {"GATE_KEY": KEY}
    hub.json(*hub.run_on(model, 1, "--header", "X-Gate: Bearer $GATE_KEY", "--header", "X-Version=1.10"))
    assert (model.calls[0].headers["x-gate"], model.calls[0].headers["x-version"]) == (f"Bearer {KEY}", "1.10")
    said = hub.json(*hub.run_on(model, 1, "--header", f"X-Gate: Bearer {KEY}"), status=2)["error"]["message"]
    assert ("single quotes" in said, KEY in said) == (True, False)


def test_a_command_grader_and_an_mcp_server_get_only_the_keys_that_are_named(hub, model):
    hub.environment |= {"ONE_API_KEY": KEY, "TWO_API_KEY": KEY, "THREE_API_KEY": KEY}
    (hub.folder / "server.py").write_text(SERVER)
    model.replies(calling("names", "{}"), "101")
    grading = ("--grader", "command", "--grader-option", "run=sh -c 'env | grep _API_KEY | sort'")
    named = ("--pass-env", "ONE_API_KEY", "--pass-env", "TWO_API_KEY")
    hub.json(*hub.run_on(model, 1, *grading, *named, "--mcp-server", f"{sys.executable} server.py"))
    assert model.calls[-1].prompt == "ONE_API_KEY TWO_API_KEY"
    assert hub.export(1)[0]["reason"] == "Exit status 0. ONE_API_KEY=[key]\nTWO_API_KEY=[key]"
    hub.json("grade", 1, *grading)
    assert hub.export(1)[0]["reason"] == "Exit status 0."


def test_the_command_line_refuses_a_pasted_key_and_does_not_repeat_it(hub, model):
    for flags, way_out in (
        (("--api-key-env", KEY), "MY_API_KEY"),
        (("--model-option", f'extra_body={{"api_key": "{KEY}"}}'), "--api-key-env"),
        (("--mcp-server", f"{model.url}?key={KEY}"), "${VAR}"),
        (("--grader", "command", "--grader-option", f"run=env A={KEY} true"), "--pass-env"),
    ):
        said = "".join(hub.text(*hub.run_on(model, 1, *flags, "--json"), status=2))
        assert (way_out in said, "planted" in said) == (True, False), said


def test_the_admin_refuses_a_pasted_key_and_keeps_its_last_admin_and_the_link_leaves_the_log(hub, page):
    server, link = hub.serve("--no-demo")
    page.goto(link)
    page.goto(f"{hub.url}/admin/runs/endpoint/add/")
    for name, value in (("name", "groq"), ("model", "m"), ("api_key_env", KEY)):
        page.fill(f"#id_{name}", value)
    page.click("[name=_save]")
    expect(page.locator(".field-api_key_env .errorlist")).to_contain_text("and not the key")
    assert ("planted" in page.content(), page.input_value("#id_name")) == (False, "groq")
    page.goto(f"{hub.url}/admin/accounts/user/1/change/")
    page.select_option("#id_role", "viewer")
    page.click("[name=_save]")
    expect(page.locator(".errorlist")).to_contain_text("That would leave no active admin")
    server.terminate()
    hub.finish(server)

    server, link = hub.serve("--no-demo")
    server.terminate()
    assert (link, "evalhub user link" in hub.finish(server)[1]) == (f"{hub.url}/sign-in/", True)

    screen, terminal = pty.openpty()
    command = [hub.program, "serve", "--port", "0", "--no-demo"]
    with subprocess.Popen(command, env=hub.environment, stdout=terminal) as server, os.fdopen(screen) as shown:
        os.close(terminal)
        line = shown.readline()
        server.kill()
    assert len(line.partition("/sign-in/")[2]) > 40


def test_what_is_kept_in_a_folder_that_others_can_read_is_private(hub):
    home = hub.folder / "home"
    (home / "uploads").mkdir()
    for path in (home, *home.iterdir()):
        path.chmod(0o755)
    hub.serve("--no-demo")
    with (home / "piped.backup").open("wb") as piped:
        subprocess.run([hub.program, "backup", "-"], env=hub.environment, stdout=piped, check=True)
    names = ("evalhub.sqlite3", "evalhub.sqlite3-wal", "evalhub.sqlite3-shm", "secret-key", "piped.backup")
    modes = {name: stat.S_IMODE((home / name).stat().st_mode) for name in (*names, "uploads", "checkpoints")}
    assert modes == dict.fromkeys(names, 0o600) | {"uploads": 0o700, "checkpoints": 0o700}


def test_a_new_database_is_private_and_flushes_each_commit(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    environment.make_private(tmp_path, config := environment.database(tmp_path, 30))
    with closing(sqlite3.connect(config["NAME"])) as database:
        database.executescript(f"{config['OPTIONS']['init_command']}; CREATE TABLE t (a)")
        assert database.execute("PRAGMA synchronous").fetchone() == (2,)  # FULL
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("*.sqlite3*")] == [0o600] * 3


def test_the_backups_that_the_docs_make_go_into_neither_git_nor_the_image(tmp_path):
    git = need(shutil.which("git"), "git")
    subprocess.run([git, "init", "--quiet", tmp_path], check=True)
    names = ["hub.backup", "move.backup", "docs/hub.backup", ".hub.backup.part", "evalhub.sqlite3-wal", "keys.env"]
    for rules in (".gitignore", ".dockerignore"):  # for these patterns, Docker's syntax is git's
        shutil.copy(ROOT / rules, tmp_path / ".gitignore")
        assert subprocess.check_output([git, "check-ignore", *names], cwd=tmp_path, text=True).split() == names

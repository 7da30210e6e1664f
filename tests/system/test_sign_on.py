"""Single sign-on in a real server, which installs django-allauth as it starts."""

import re
import socket
from contextlib import closing

import requests

from tests.support.hub import Hub
from tests.support.issuer import issuing


def test_sign_on_is_turned_on_for_an_existing_database_and_a_backup_keeps_its_identities(hub, tmp_path):
    hub.json("user", "add", "ada", "--role", "admin", "--email", "ada@example.com")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        site = f"http://127.0.0.1:{(port := probe.getsockname()[1])}"
    with issuing() as issuer, closing(Hub(tmp_path, program=hub.program)) as cold, requests.Session() as browser:
        issuer.knows("a1", email="ada@example.com", email_verified=True)
        cold.environment |= issuer.register(f"{site}/sign-on/callback/")
        server = cold.start("serve", "--port", port, "--no-demo", log=True)
        assert server.stdout.readline().startswith("Sign in")
        [link] = re.findall(r'href="([^"]+)">Continue with Acme ID', browser.get(f"{site}/admin/accounts/user/").text)
        leaving = browser.get(site + link, allow_redirects=False).headers["Location"]
        browser.get(issuer.authorize(leaving, sub="a1"))
        assert 'value="a1"' in browser.get(f"{site}/admin/accounts/user/1/change/").text
        for path in ("accounts/signup", "accounts/password/reset", "admin/account", "admin/socialaccount"):
            assert browser.get(f"{site}/{path}/").status_code == 404
        server.terminate()
        server.communicate()
    hub.text("backup", "all.backup")
    secret = cold.environment["EVALHUB_OIDC_CLIENT_SECRET"].encode()
    assert not any(secret in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    hub.text("user", "sign-on", "ada", "--remove")
    hub.text("restore", "all.backup", "--replace")
    [identity] = hub.json("user", "sign-on", "ada")["identities"]
    assert (identity["issuer"], identity["subject"]) == (issuer.url, "a1")

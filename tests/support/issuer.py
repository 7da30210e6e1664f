"""A real OpenID Connect server on loopback, which checks its client's secret and asks for a nonce."""

from contextlib import contextmanager

import requests
from oidc_provider_mock import run_server_in_thread


class Issuer:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def register(self, callback):
        """The variables of an EvalHub that is a client of this issuer."""
        wanted = {"redirect_uris": [callback], "token_endpoint_auth_method": "client_secret_post"}
        client = requests.post(f"{self.url}/oauth2/clients", json=wanted).json()
        values = {"ISSUER": self.url, "CLIENT_ID": client["client_id"], "CLIENT_SECRET": client["client_secret"]}
        return {f"EVALHUB_OIDC_{name}": value for name, value in (values | {"NAME": "Acme ID"}).items()}

    def knows(self, subject, **claims):
        requests.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()

    def authorize(self, address, **form):
        """Where the issuer sends a browser that has filled in its form."""
        return requests.post(address, form, allow_redirects=False).headers["Location"]


@contextmanager
def issuing():
    with run_server_in_thread(require_client_registration=True, require_nonce=True) as server:
        yield Issuer(server.server_port)

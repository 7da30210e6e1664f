"""What a deployment gets without asking: a verified broker, and a compiler in the GPU image."""

import os
import re
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from shutil import which

import pytest
from kombu import Connection

from evalhub import environment
from evalhub.engine.core.errors import InputError
from tests.support.needs import ROOT, need


@pytest.fixture
def broker_url(monkeypatch):
    def read(url):
        monkeypatch.setenv("REDIS_URL", url)
        return environment.redis_url()

    return read


def test_a_brokers_own_tls_options_are_kept_beside_the_check(broker_url):
    required = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    assert Connection(broker_url("rediss://:secret@queue/0")).ssl == required
    assert Connection(broker_url("rediss://queue/0?ssl_ca_certs=/ca.pem")).ssl == required | {"ssl_ca_certs": "/ca.pem"}
    assert Connection(broker_url("rediss://queue/0?ssl_cert_reqs=none")).ssl == {"ssl_cert_reqs": ssl.CERT_NONE}
    assert broker_url("redis://queue/0") == "redis://queue/0"
    with pytest.raises(InputError, match='not "require"'):
        broker_url("rediss://queue/0?ssl_cert_reqs=require")


def test_nothing_is_sent_to_a_broker_whose_certificate_is_not_trusted(broker_url, tmp_path):
    certificate, key, heard = tmp_path / "certificate.pem", tmp_path / "key.pem", []
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    command = [need(which("openssl"), "openssl"), "req", "-x509", "-newkey", "ed25519", "-nodes", *subject]
    subprocess.run(command, check=True, capture_output=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)

    def listen_once(listener):
        with suppress(OSError), listener, context.wrap_socket(listener.accept()[0], server_side=True) as peer:
            heard.append(peer.recv(1000))

    def connect(options):
        listener = socket.create_server(("127.0.0.1", 0))
        url = broker_url(f"rediss://:secret@127.0.0.1:{listener.getsockname()[1]}/0{options}")
        (thread := threading.Thread(target=listen_once, args=[listener], daemon=True)).start()
        with suppress(Exception), Connection(url) as broker:
            broker.ensure_connection(max_retries=0)
        thread.join()

    connect("")
    assert heard == []
    connect(f"?ssl_ca_certs={certificate}")
    assert b"secret" in heard[0]


@pytest.mark.parametrize(("extras", "has_compiler"), [("train", True), ("", False)])
def test_an_image_with_extras_installs_the_compiler_that_triton_needs(extras, has_compiler):
    [step] = re.findall(r"^RUN (.*apt-get.*)$", (ROOT / "Dockerfile").read_text().replace("\\\n", ""), re.MULTILINE)
    echoing = re.sub(r"\b(apt-get|rm)\b", r"echo \1", step)
    said = subprocess.check_output(["sh", "-c", echoing], env=os.environ | {"EXTRAS": extras}, text=True)
    assert ({"install", "gcc", "libc6-dev"} <= set(said.split())) == has_compiler

"""A local command sends to webhooks before it exits."""

from tests.support.receiver import PATH, receiving


def test_run_and_gate_send_before_they_exit_and_store_no_address(hub, model):
    model.script = lambda call: "7"
    with receiving() as receiver:
        hub.text(*hub.run_on(model, 2, "--webhook", receiver.url))
        assert receiver.events == ["run.completed"]
        hub.environment["EVALHUB_WEBHOOK"], receiver.statuses = receiver.url, [404]
        _, messages = hub.text("gate", 1, "--min-score", 0.5, status=1)
        assert receiver.events == ["run.completed", "gate.failed"]
        assert "The receiver answered 404." in messages and PATH not in messages
        _, messages = hub.text(
            "gate", 1, "--min-score", 0.5, "--server", model.url, "--webhook", receiver.url, status=2
        )
        assert "evalhub webhook add" in messages
    assert not any(PATH.encode() in path.read_bytes() for path in hub.folder.rglob("*") if path.is_file())

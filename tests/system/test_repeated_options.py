"""An option that takes one value is refused when it is given twice, in every command."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        ("run suite.jsonl --model local/m --template {input}A --template {input}B", "--template"),
        ("run suite.jsonl --rubric a --model local/m --rubric=b", "--rubric"),
        ("suite save name --run 1 --run 2", "--run"),
        ("--token a list --token b", "--token"),
    ],
)
def test_an_option_given_twice_is_refused(hub, arguments, flag):
    hub.suite(1)
    assert f"{flag} is given more than once" in hub.json(*arguments.split(), status=2)["error"]["message"]


def test_repeatable_options_plain_flags_and_values_that_look_like_options_are_taken(hub, model):
    flags = ("--system", "--system", "--model-option", "stream=false", "--model-option", "max_tokens_field=max_tokens")
    hub.json(*hub.run_on(model, 1, *flags), "--json")
    assert model.calls[0].body["messages"][0] == {"role": "system", "content": "--system"}

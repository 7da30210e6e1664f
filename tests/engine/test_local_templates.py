"""Local models on the chat templates of real model families, with a network that writes what the test tells it to."""

import json
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from evalhub.engine.core.errors import HaltError
from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.providers.local.batcher import Pending
from evalhub.engine.providers.local.tool_calls import read_calls
from evalhub.engine.providers.provider import Request
from evalhub.engine.providers.spec import ModelSpec, Params
from tests.support.needs import need
from tests.support.values import ask

TYPES = {"zip": "string", "days": "integer", "metric": "boolean", "hours": "array", "note": ["string", "null"]}
FORECAST = Tool("forecast", "Gives the weather.", {"properties": {key: {"type": kind} for key, kind in TYPES.items()}})
CITY = {
    "type": "object",
    "properties": {"city": {"enum": ["Rome"]}},
    "required": ["city"],
    "additionalProperties": False,
}
# Like SmolLM3's: it lists the tools and asks for JSON calls, but writes only the text of earlier turns.
DROPS_CALLS = (
    '{% if tools %}{{ tools | tojson }} Write <tool_call>{"name": ..., "arguments": ...}</tool_call>{% endif %}'
    "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}[assistant]"
)
DROPS_SYSTEM = "{% for m in messages if m.role != 'system' %}[{{ m.role }}]{{ m.content }}{% endfor %}[assistant]"


def in_xml(name, **values):
    parameters = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in values.items())
    return f"<tool_call>\n<function={name}>\n{parameters}</function>\n</tool_call>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need(find_spec("trl"), 'the "train" extra')
    import tokenizers
    import transformers

    letters = tokenizers.pre_tokenizers.ByteLevel
    tokens = ["<end>", *sorted(letters.alphabet()), "Ye", "No"]
    core = tokenizers.Tokenizer(tokenizers.models.BPE({t: n for n, t in enumerate(tokens)}, [("Y", "e"), ("N", "o")]))
    core.pre_tokenizer, core.decoder = letters(add_prefix_space=False), tokenizers.decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>")
    tokenizer.add_tokens(["<think>", "</think>"])
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), eos_token_id=0, max_position_embeddings=8192, **shape)
    path = tmp_path_factory.mktemp("model")
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(path)
    tokenizer.save_pretrained(path)
    return path


class Dictated:
    """A local model with a template from TRL, or one written out, whose likeliest tokens spell a given text."""

    def __init__(self, folder, template):
        from evalhub.engine.providers.local.model import LocalModel

        self.spec = ModelSpec(provider="local", model=str(folder))
        self.model = LocalModel(self.spec)
        file = Path(find_spec("trl").origin).with_name("chat_templates") / f"{template[:50]}.jinja"
        self.model.tokenizer.chat_template = template if "{" in template else file.read_text()
        self.prompt = self.model.chat.render
        self.model.network.register_forward_hook(self._dictate, with_kwargs=True)

    def _dictate(self, network, args, inputs, output):
        if "position_ids" in inputs:
            written = int(inputs["position_ids"][0, -1]) + 1 - self._prompt_length
            output.logits[0, -1, self._tokens[written]] = 100

    def reply(self, request, text):
        chat = self.model.chat
        self._tokens, self._prompt_length = [*chat.encode(text), *[0] * 50], len(chat.encode(chat.render(request)))
        self.model.answer([pending := Pending(self.spec, request)])
        return pending.future.result(0)


@pytest.fixture
def on(folder):
    return lambda template: Dictated(folder, template)


@pytest.mark.parametrize("template", ["qwen3_5_think", "deepseek_r1_distill"])
def test_a_reply_to_a_prompt_that_opens_the_reasoning_is_reasoning_until_it_is_closed(on, template):
    model = on(template)
    whole = model.reply(ask(), "Maybe 6.</think>5").message
    cut = model.reply(ask(max_tokens=8), "Maybe 6.</think>5")
    assert (whole.reasoning, whole.content) == ("Maybe 6.", "5")
    assert (cut.message.reasoning, cut.message.content, cut.stop_reason) == ("Maybe 6.", "", "length")
    assert cut.usage.reasoning == 8


@pytest.mark.parametrize(
    ("template", "unset", "on_ending"),
    [
        ("qwen3", "assistant\n", "assistant\n"),
        ("qwen3_5_think", "<think>\n", "<think>\n"),
        ("qwen3_5_nothink", "</think>\n\n", "<think>\n"),
        ("deepseek_r1_distill", "<think>\n", "<think>\n"),
    ],
)
def test_effort_none_turns_thinking_off_and_any_other_turns_it_on(on, template, unset, on_ending):
    model = on(template)
    assert model.prompt(ask()).endswith(unset)
    assert model.prompt(ask(reasoning_effort="low")).endswith(on_ending)
    assert model.prompt(ask(reasoning_effort="none")).endswith("<think>\n\n</think>\n\n")
    assert model.reply(ask(reasoning_effort="none"), "5").message.content == "5"


def test_an_effort_goes_to_a_template_that_reads_it_and_halts_a_model_that_cannot_think(on):
    assert "Reasoning: high" in on("gptoss").prompt(ask(reasoning_effort="high"))
    model = on("llama3")
    model.model.answer([pending := Pending(model.spec, ask(reasoning_effort="high"))])
    with pytest.raises(HaltError, match="no switch for thinking"):
        pending.future.result(0)


@pytest.mark.parametrize("template", ["qwen3", "qwen3_5_think", "deepseek_r1_distill"])
def test_a_verdict_is_weighed_and_a_schema_enforced_outside_the_reasoning(on, template):
    model = on(template)
    assert model.prompt(replace(ask(), choices=["Yes", "No"])).endswith("</think>\n\n")
    direct = model.reply(ask(json_schema=CITY), "Paris")
    assert (json.loads(direct.message.content), "without thinking" in direct.notes[0]) == ({"city": "Rome"}, True)
    thought = "<think>" * (template == "qwen3") + "Not JSON.</think>Paris"
    reply = model.reply(ask(json_schema=CITY, reasoning_effort="low"), thought).message
    assert (reply.reasoning, json.loads(reply.content)) == ("Not JSON.", {"city": "Rome"})


@pytest.mark.parametrize(("template", "opening"), [("qwen3", "<think>"), ("qwen3_5_think", "")])
def test_the_default_limit_leaves_room_for_reasoning(on, monkeypatch, template, opening):
    monkeypatch.setattr("evalhub.engine.providers.local.model.DEFAULT_MAX_TOKENS", 8)
    monkeypatch.setattr("evalhub.engine.providers.local.model.DEFAULT_MAX_TOKENS_THINKING", 40)
    model, thought = on(template), "Two and three make five."
    reply = model.reply(ask(), f"{opening}{thought}</think>5")
    assert (reply.message.reasoning, reply.message.content, reply.stop_reason) == (thought, "5", "stop")
    assert model.reply(ask(), opening + thought * 2).usage.output == 40
    assert model.reply(ask(max_tokens=10), opening + thought).usage.output == 10
    assert model.reply(ask(reasoning_effort="none"), thought).usage.output == 8


def test_a_reply_that_only_repeats_itself_is_stopped(on):
    from evalhub.engine.providers.local.sequence import ends_in_loop

    reply = on("qwen3_5_think").reply(ask(), "Hm. " + "Wait, no. " * 80)
    assert (reply.usage.output, reply.stop_reason, "repeating" in reply.notes[0]) == (576, "length", True)
    assert not ends_in_loop([token for n in range(300) for token in (1, 2, 3, n)])
    assert (ends_in_loop(list(range(300)) * 3), ends_in_loop(list(range(300)) * 4)) == (False, True)


@pytest.mark.parametrize("template", ["qwen3_5_think", "qwen3_5_nothink", "qwen3_coder"])
def test_a_call_in_the_models_own_form_is_read_and_typed_by_the_schema(on, template):
    model, request = on(template), ask(tools=[FORECAST])
    written = in_xml("forecast", zip="10001", days="3", metric="True", hours="[6, 12]", note=" a\nb ")
    reply = model.reply(request, "</think>" * (template == "qwen3_5_think") + "I will look.\n\n" + written)
    (call,) = reply.message.tool_calls
    assert call.parse_arguments() == {"zip": "10001", "days": 3, "metric": True, "hours": [6, 12], "note": " a\nb "}
    assert (call.name, reply.message.content, reply.stop_reason) == ("forecast", "I will look.", "tool_call")
    assert (reply.notes, "Middlemarch" in model.prompt(request)) == ([], False)
    request.messages += [reply.message, Message("tool", "Rain", tool_call_id=call.id)]
    assert "<parameter=days>\n3\n</parameter>" in model.prompt(request)


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        ({"type": "string"}, "true", "true"),
        ({"type": "integer"}, "three", "three"),
        ({"type": "number"}, "1.5", 1.5),
        ({"type": "object"}, "{'a': None}", {"a": None}),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, "7", "7"),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, "None", None),
        ({"enum": ["1", "2"]}, "1", "1"),
        ({"$ref": "#/$defs/Code"}, "12", "12"),
        ({"$ref": "#/$defs/Loop"}, "12", 12),
        ({}, "[1]", [1]),
        ({}, "Oslo", "Oslo"),
    ],
)
def test_bare_values_take_the_type_of_their_parameter(schema, text, value):
    definitions = {"Code": {"type": "string"}, "Loop": {"$ref": "#/$defs/Loop"}}
    tool = Tool("f", parameters={"properties": {"x": schema}, "$defs": definitions})
    for written in (
        in_xml("f", x=text),
        f"<tool_call>f\n<arg_key>x</arg_key>\n<arg_value>{text}</arg_value></tool_call>",
    ):
        assert read_calls(written, "c", [tool])[1][0].parse_arguments() == {"x": value}


def test_a_call_that_is_cut_short_is_malformed_and_the_conversation_goes_on(on):
    _, (whole, cut) = read_calls(in_xml("now") + in_xml("forecast", days=3)[:-30], "c", [FORECAST])
    assert (whole.name, whole.parse_arguments(), cut.name) == ("now", {}, "forecast")
    with pytest.raises(ValueError, match="not valid JSON"):
        cut.parse_arguments()
    request = ask(tools=[FORECAST])
    request.messages += [Message("assistant", tool_calls=[cut]), Message("tool", "Malformed.", tool_call_id=cut.id)]
    assert "Malformed." in on("qwen3_5_think").prompt(request)


def test_a_template_that_drops_earlier_calls_is_given_them_as_text(on):
    request = ask(tools=[FORECAST])
    request.messages += [
        Message("assistant", tool_calls=[ToolCall("c", "forecast", '{"days": 3}')]),
        Message("tool", "Rain"),
    ]
    called = '[assistant]<tool_call>{"name": "forecast", "arguments": {"days": 3}}</tool_call>[tool]Rain[assistant]'
    assert on(DROPS_CALLS).prompt(request).endswith(called)


@pytest.mark.parametrize("template", ["gemma", DROPS_SYSTEM], ids=["refused", "dropped"])
def test_system_text_that_has_no_place_goes_at_the_head_of_the_first_user_turn(on, template):
    model, request = on(template), Request([Message("system", "Be brief."), Message("user", "Hi")], Params())
    assert "Be brief.\n\nHi" in model.prompt(request)
    assert "in a user turn" in model.reply(request, "Hello").notes[0]
    assert "To call a tool" in model.prompt(ask(tools=[FORECAST]))
    assert model.reply(ask(), "5").notes == []


def test_a_later_system_message_is_moved_only_where_the_template_refuses_it(on):
    turns = [
        ("system", "A."),
        ("system", "B."),
        ("user", "Hi"),
        ("assistant", "Yes?"),
        ("system", "C."),
        ("user", "So"),
    ]
    request = Request([Message(*turn) for turn in turns], Params(), [FORECAST])
    strict, lenient = on("qwen3_5_think").prompt(request), on("qwen3").prompt(request)
    assert ("A.\n\nB." in strict, "user\nC.\n\nSo" in strict, "system\nC." in lenient) == (True, True, True)

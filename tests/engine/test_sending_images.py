"""Images on their way to hosted models and judges, through the real SDKs."""

import random
import re
import sys
from base64 import b64decode, b64encode

import PIL.Image
import pytest

from evalhub.client.graders import grade
from evalhub.engine.core.errors import HaltError, ProviderError
from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.grading.asking import Asker, Memory
from evalhub.engine.grading.evidence import Evidence
from evalhub.engine.grading.judge import Judge
from evalhub.engine.grading.judge_prompt import Question
from evalhub.engine.grading.rating import rank, rate
from evalhub.engine.providers.image_parts import ImageLimits, pixels_of, within
from evalhub.engine.providers.pricing import Quote, pricer_for
from evalhub.engine.providers.provider import Provider, Request
from evalhub.engine.providers.sight import is_text_only, refuses_images, why_blind
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.rollouts.outside import NoModel, OutsideAgent, solver_for
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.steps import answer_transcript
from evalhub.engine.worlds.declared import DeclaredTools
from evalhub.engine.worlds.functions import Function
from tests.support.pictures import BLUE, GREEN, RED, data_url, picture, seen
from tests.support.scripted import chat, error, saying, verdict
from tests.support.values import judged
from tests.support.wire import PROVIDERS

LARGE = picture("red", (512, 512))
WIRE = {
    "openai-compatible": ("text", lambda data: {"type": "image_url", "image_url": {"url": data_url(data)}}),
    "openai": ("input_text", lambda data: {"type": "input_image", "image_url": data_url(data), "detail": "auto"}),
    "anthropic": (
        "text",
        lambda data: {
            "type": "image",
            "source": {"type": "base64", "media_type": "image/png", "data": b64encode(data).decode()},
        },
    ),
}


def said(role, *parts, **fields):
    return Message(role, parts=[Image.of(part) if isinstance(part, bytes) else part for part in parts], **fields)


def asking(*parts, **params):
    return Request([said("user", *parts)], Params(**params))


def on_wire(provider, *parts):
    kind, write = WIRE[provider]
    return [write(part) if isinstance(part, bytes) else {"type": kind, "text": part} for part in parts]


def turns(call):
    return call.body.get("messages") or call.body["input"]


def noise(side):
    return PIL.Image.frombytes("RGB", (side, side), random.Random(0).randbytes(3 * side * side))


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_images_go_out_in_their_places_in_every_turn(connect, model, provider):
    model.replies(saying(provider, "Blue."))
    earlier = [said("user", RED, "Colour?"), Message("assistant", "Red.")]
    reply = await connect(provider).complete(Request([*earlier, said("user", "This", GREEN, "or", BLUE)], Params()))
    first, _, last = turns(model.calls[0])
    assert first["content"] == on_wire(provider, RED, "Colour?")
    assert last["content"] == on_wire(provider, "This", GREEN, "or", BLUE)
    assert (reply.message.content, reply.notes, len(model.calls)) == ("Blue.", [], 1)
    assert "base64" not in str(reply.sent)


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_a_tools_image_is_in_its_result_or_else_follows_all_the_results(connect, model, provider):
    model.replies(saying(provider, "Red."))
    called = Message("assistant", tool_calls=[ToolCall(name, "look", "{}") for name in "ab"])
    results = [said("tool", "Here", RED, tool_call_id="a"), said("tool", "None", tool_call_id="b")]
    await connect(provider).complete(Request([Message("user", "Look."), called, *results], Params()))
    sent = turns(model.calls[0])
    if provider == "openai-compatible":
        assert [(turn["role"], turn["content"]) for turn in sent[2:4]] == [("tool", "Here"), ("tool", "None")]
        assert sent[4] == {"role": "user", "content": on_wire(provider, "From the tool's result:", RED)}
    else:
        content = sent[3]["output"] if provider == "openai" else sent[2]["content"][0]["content"]
        assert content == on_wire(provider, "Here", RED)


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_an_assistants_image_follows_its_turn_as_the_users(connect, model, provider):
    model.replies(saying(provider, "Red."))
    messages = [Message("user", "Draw."), said("assistant", "Done", RED), Message("user", "Colour?")]
    reply = await connect(provider).complete(Request(messages, Params()))
    third = turns(model.calls[0])[2]
    assert (third["role"], third["content"][:2]) == ("user", on_wire(provider, "From your last turn:", RED))
    assert "followed it as the user's" in reply.notes[0]


async def test_the_detail_is_sent_and_recorded(connect, model):
    model.replies("Red.")
    reply = await connect(spec={"options": {"image_detail": "low"}}).complete(asking(RED))
    assert model.calls[0].prompt[0]["image_url"]["detail"] == reply.sent["image_detail"] == "low"


@pytest.mark.parametrize(("width", "others", "sent"), [(8000, 0, 8000), (9000, 0, 8000), (4000, 20, 2000)])
async def test_anthropic_is_sent_no_image_past_its_limit_on_a_side(connect, model, width, others, sent):
    model.replies(saying("anthropic", "Red."))
    reply = await connect("anthropic").complete(asking(picture("red", (width, 36)), *[BLUE] * others))
    wide, *rest = turns(model.calls[0])[0]["content"]
    assert seen(b64decode(wide["source"]["data"])).size == (sent, 36 * sent // width)
    assert rest == on_wire("anthropic", *[BLUE] * others)
    assert any("sent smaller" in note for note in reply.notes) == (sent != width)


def test_images_are_made_to_fit_the_limits_on_bytes(tmp_path):
    noise(200).save(path := tmp_path / "noise.png")
    limits = ImageLimits(3, side=8000, size=30_000, total_size=45_000, many=20, side_of_many=2000)
    for count, most in ((1, 30_000), (3, 15_000)):
        [message] = within(limits, [said("user", *[path.read_bytes()] * count)], "m")
        assert [most / 2 < len(image.base64) <= most for image in message.images] == [True] * count
    with pytest.raises(ProviderError, match="has 4 images, and m takes 3"):
        within(limits, [said("user", *[RED] * 4)], "m")


def test_decoding_puts_transparency_on_white_and_keeps_deep_greys():
    assert pixels_of(Image.of(picture((0, 0, 0, 0), mode="RGBA"))).getpixel((0, 0)) == (255, 255, 255)
    assert pixels_of(Image.of(picture(2**15, mode="I;16"))).getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.parametrize("source", ["https://example.com/a.png", data_url(b"\x89PNG\r\n\x1a\nbroken")])
async def test_an_address_or_a_damaged_image_is_never_sent(connect, model, source):
    with pytest.raises(ProviderError, match="is damaged"):
        await connect().complete(asking(Image(source)))
    assert model.calls == []


def test_a_quote_goes_by_an_images_pixels_and_not_by_its_bytes(tmp_path):
    noise(512).save(path := tmp_path / "noise.png")

    def quote(name, *parts):
        spec = ModelSpec.parse({"provider": "openai", "model": name, "price": "1000000,,0"})  # a dollar a token
        return Quote(asking("Colour?", *parts, max_tokens=1), spec, pricer_for(spec))

    assert quote("any", path.read_bytes()).worst == quote("any", LARGE).worst < 7000
    assert 350 < quote("claude-x", LARGE).usual - quote("claude-x").usual < 420  # 512 x 512 / 750, by its docs
    assert quote("gpt-4o-mini", LARGE).worst > 2833 + 5667


@pytest.mark.parametrize(
    ("names", "is_blind"),
    [
        ("gpt-3.5-turbo gpt-4 o3-mini openai/gpt-oss-20b llama3.1:8b Qwen/Qwen2.5-7B-Instruct deepseek-r1", True),
        ("gpt-4o gpt-4-turbo gpt-4.1 o3 Qwen/Qwen2.5-VL-7B-Instruct qwen3.5-9b llama3.2-vision gemma3:4b mine", False),
    ],
)
def test_text_only_families_are_known_by_name(names, is_blind):
    assert [name for name in names.split() if is_text_only(name) != is_blind] == []


async def test_the_model_option_outweighs_the_name_either_way(connect, model):
    model.replies("Red.")
    for spec in ({"model": "gpt-3.5-turbo"}, {"options": {"sees_images": False}}):
        with pytest.raises(HaltError, match="cannot see images"):
            await connect(spec=spec).complete(asking(RED))
    assert model.calls == []
    seeing = connect(spec={"model": "gpt-3.5-turbo", "options": {"sees_images": True}})
    assert (await seeing.complete(asking(RED))).message.content == "Red."


def test_a_provider_that_does_not_declare_that_it_sends_images_is_blind():
    class Plugin(Provider):
        pass

    spec = ModelSpec.parse({"provider": "plugin", "model": "m", "options": {"sees_images": True}})
    assert "does not declare" in why_blind(Plugin(spec, 1), spec)


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (400, "some/model is not a multimodal model"),
        (400, "this model does not support image input"),
        (400, "Failed to deserialize the JSON body: messages[0]: unknown variant `image_url`, expected `text`"),
        (400, "messages[0].content must be a string"),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"),
    ],
)
async def test_a_servers_first_refusal_of_images_halts(connect, model, status, message):
    model.replies(error(status, message))
    client = connect()
    for _ in range(2):
        with pytest.raises(HaltError, match="scripted cannot see images"):
            await client.complete(asking(RED))
    assert len(model.calls) == 1


def test_a_complaint_about_one_image_is_no_sign_of_blindness():
    complaints = (
        "You uploaded an unsupported image. Please make sure your image has one of the following formats: png",
        "At most 4 image(s) may be provided in one prompt.",
        "Could not process image",
        "This model does not support more than one image",
        "image exceeds 5 MB maximum",
    )
    assert list(filter(refuses_images, complaints)) == []


def counting(per_image, token=r"[A-Za-z]+|\d"):
    """A server that counts each `token` of the text, 12 for its template and `per_image` for each image."""

    def script(call):
        parts = call.prompt if isinstance(call.prompt, list) else [{"text": call.prompt}]
        counts = (len(re.findall(token, part["text"])) if "text" in part else per_image for part in parts)
        return chat("Red.", usage=(12 + sum(counts), 2))

    return script


@pytest.mark.parametrize("placeholder", [0, 5])
async def test_a_server_that_drops_images_halts_and_both_calls_are_counted(connect, model, placeholder):
    model.script = counting(placeholder)
    client = connect(spec={"price": "0,,1000000"})
    with pytest.raises(HaltError, match=f"seems to drop images.*counted {15 + placeholder} tokens"):
        await client.complete(asking(LARGE, "Name the colour."))
    assert client.budget.unreported.known == 4


@pytest.mark.parametrize(
    ("script", "options", "calls"),
    [
        (counting(256), {}, 2),
        (counting(40), {}, 3),
        (lambda call: chat("Red.", usage=(20, 2)), {}, 3),
        (lambda call: chat("Red.", usage=(9, 2)), {}, 2),
        (lambda call: chat("Red.", usage=(60, 40)), {}, 2),
        (counting(0, r"\S+"), {}, 3),
        (counting(0, r".{4}"), {}, 3),
        (counting(0), {"sees_images": True}, 2),
    ],
    ids=["usual", "frugal", "made up", "too few", "too many", "by words", "by characters", "vouched for"],
)
async def test_any_other_server_is_believed_after_one_check_at_most(connect, model, script, options, calls):
    model.script, client = script, connect(spec={"options": options})
    for _ in range(2):
        assert (await client.complete(asking(LARGE, "Name the colour."))).message.content == "Red."
    assert len(model.calls) == calls


def about(data, question="Colour?", reply="Red."):
    return answer_transcript([said("user", data, question)], Message("assistant", reply))


def images_sent(call):
    return [part["image_url"]["url"] for part in call.prompt if part["type"] == "image_url"]


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_a_judge_sees_the_image_inside_the_evidence_that_is_cached(connect, model, provider):
    model.replies(saying(provider, verdict("met")))
    answers = await judged(connect(provider), about(RED, "Colour? " * 300), ["Right.", "Short."])
    assert [answer.value for answer in answers] == [1, 1]
    before, image, *after = turns(model.calls[0])[-1]["content"]
    assert before["text"].endswith("[1] user:\n")
    assert [image] == on_wire(provider, RED)
    assert after[-1]["text"].endswith("Criterion: Right.")
    if provider != "openai-compatible":
        assert after[0]["text"].endswith("ends ===")
        assert after[0].keys() & {"cache_control", "prompt_cache_breakpoint"}


async def test_stored_answers_tell_images_apart_and_from_none(connect, model):
    model.replies(verdict("met"))
    asker, memory = Asker(connect(), Params()), Memory()
    blind = Asker(asker.client, Params(), without_images=True)
    for each, data in ((asker, RED), (asker, BLUE), (asker, RED), (blind, RED)):
        await Judge(each).decide(Evidence.of(about(data).events), [Question("Right.")], memory)
    assert list(map(images_sent, model.calls[:2])) == [[data_url(RED)], [data_url(BLUE)]]
    assert len(model.calls) == 3
    assert "[an image, which you are not shown]Colour?" in model.calls[2].prompt


async def test_ratings_and_rankings_see_images_and_a_recurring_one_once(connect, model):
    model.replies("{}")
    asker, group = Asker(connect(), Params()), [Evidence.of(about(RED, reply=each).events) for each in "ab"]
    await rate(asker, group[0], [], Memory())
    await rank(asker, group, [], Memory())
    shot = {"id": "a", "arguments": "{}", "result": "", "images": [data_url(BLUE), data_url(b"broken")]}
    looks = [Event(seq, Kind.TOOL_CALL, "agent", shot, "look") for seq in (1, 2)]
    await rate(asker, Evidence.of(looks), [], Memory())
    assert [images_sent(call) for call in model.calls[::3]] == [[data_url(RED)], [data_url(RED)], [data_url(BLUE)]]


async def test_every_part_of_a_long_transcript_has_the_tasks_image_and_none_is_lost(connect, model):
    model.replies(verdict("met"))
    client, task = connect(), Event(1, Kind.MESSAGE, "user", {"message": said("user", "Well? " * 50, RED).to_dict()})
    for padding in range(560, 700, 20):
        reply = Event(
            2, Kind.MESSAGE, "agent", {"message": said("assistant", "x" * padding, BLUE, "y" * 600).to_dict()}
        )
        model.calls.clear()
        await judged(client, Transcript([task, reply]), ["Right."], max_characters=1000)
        sent = [images_sent(call) for call in model.calls[:-1]]
        assert all(each[0] == data_url(RED) for each in sent)
        assert sum(each.count(data_url(BLUE)) for each in sent) == 1


async def outside(solver):
    """What an outside agent answers to a row with two images."""
    recorder = Recorder()
    agent = OutsideAgent(NoModel(), Params(), DeclaredTools(Scenario([])), recorder, solver=solver)
    await agent.run([said("user", "This ", RED, " or ", BLUE, "?")])
    return Transcript(recorder.events).output


async def test_an_agent_function_has_the_images_by_themselves_and_in_its_messages():
    tasks = []
    await outside(tasks.append)
    [task] = tasks
    assert (task.prompt, [image.data for image in task.images]) == ("This  or ?", [RED, BLUE])
    assert task.messages == [{"role": "user", "content": on_wire("openai-compatible", "This ", RED, " or ", BLUE, "?")}]


async def test_a_command_has_each_image_as_a_file(tmp_path):
    (tmp_path / "agent.py").write_text(
        "import json, os\n"
        "for name in json.load(open(os.environ['EVALHUB_TASK']))['images']:\n"
        "    print(name[-4:], open(name, 'rb').read().hex())"
    )
    answer = await outside(solver_for(f"{sys.executable} {tmp_path / 'agent.py'}"))
    assert answer.split() == [".png", RED.hex(), ".png", BLUE.hex()]


async def test_an_mcp_client_gets_the_images_with_its_task():
    from mcp import Client

    from evalhub.engine.rollouts.serving import server_for

    async def solve(task):
        async with Client(server_for(task, bool)) as client:
            content = (await client.call_tool("get_task", {})).content
        return "|".join(
            part.text if part.type == "text" else data_url(b64decode(part.data), part.mime_type) for part in content
        )

    assert (await outside(solve)).split("|") == ["This ", data_url(RED), " or ", data_url(BLUE), "?"]


async def test_a_grader_function_may_ask_for_the_images():
    rollout = {"target": None, "messages": [said("user", RED, "Colour?").to_dict()]}
    result = await grade(Function(lambda images: [image.data for image in images] == [RED]), rollout)
    assert result["score"] == 1

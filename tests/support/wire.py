"""Reply bodies of the three hosted APIs, and the stream of events that stands for each."""

import json

PROVIDERS = ("openai-compatible", "openai", "anthropic")


def messages_body(*blocks, stop="end_turn", **usage):
    """Anthropic's Messages API. A string is a text block."""
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"content": content, "stop_reason": stop, "usage": {"input_tokens": 60, "output_tokens": 40} | usage}


def responses_body(*items, **fields):
    """OpenAI's Responses API. A string is a message."""
    output = [
        {"type": "message", "content": [{"type": "output_text", "text": item}]} if isinstance(item, str) else item
        for item in items
    ]
    return {"status": "completed", "output": output, "usage": {"input_tokens": 60, "output_tokens": 40}} | fields


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def events_for(request, body):
    """The stream that a server sends in place of this body."""
    if "choices" in body:
        return _chat_events(body, "stream_options" in request)
    if "output" in body:
        items = [{"type": "response.output_item.done", "item": item} for item in body["output"]]
        return [{"type": "response.created"}, *items, {"type": f"response.{body['status']}", "response": body}]
    return _messages_events(body) if "content" in body else [body]


def _pieces(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


def _chat_events(body, has_usage):
    choice = body["choices"][0]
    message = choice.get("message", {})
    events = [chunk(role="assistant", content="")] if message else []
    for field in ("reasoning_content", "content", "refusal"):
        events += [chunk(**{field: piece}) for piece in _pieces(message.get(field) or "")]
    for index, call in enumerate(message.get("tool_calls", ())):
        function = call["function"]
        events.append(chunk(tool_calls=[call | {"index": index, "function": function | {"arguments": ""}}]))
        events += [
            chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
            for piece in _pieces(function["arguments"])
        ]
    events.append({"choices": [{key: value for key, value in choice.items() if key != "message"}]})
    if has_usage and body.get("usage"):
        events.append({"choices": [], "usage": body["usage"]})
    head = {key: value for key, value in body.items() if key not in ("choices", "usage")}
    return [*(head | event for event in events), "[DONE]"]


def _messages_events(body):
    start = {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": start}, {"type": "ping"}]
    for index, block in enumerate(body["content"]):
        texts = {field: block[field] for field in ("text", "thinking", "signature") if field in block}
        deltas = [{"type": f"{field}_delta", field: piece} for field, text in texts.items() for piece in _pieces(text)]
        empty = block | dict.fromkeys(texts, "")
        if "input" in block:
            empty["input"] = {}
            deltas += [
                {"type": "input_json_delta", "partial_json": each} for each in _pieces(json.dumps(block["input"]))
            ]
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
    ending = {key: body[key] for key in ("stop_reason", "stop_details") if key in body}
    usage = {"output_tokens": body["usage"]["output_tokens"]}
    return [*events, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]

"""A Completions endpoint that echoes its prompts as vLLM does, for `ScriptedModel`."""

import re

from tests.support.scripted import Raw

_TOKEN = re.compile(r" ?\w+|\s|[^\w\s]")


def echoing(logprobs, written=" so"):
    """Each word is a token with the log-probability that `logprobs` gives it, or else -1. A start token comes first."""

    def script(call):
        choices, count = [], 0
        for index, prompt in enumerate(call.body["prompt"]):
            tokens = ["<s>", *_TOKEN.findall(prompt), *[written] * bool(written)]
            values = [None, *(logprobs.get(token.strip(), -1.0) for token in tokens[1:])]
            choices.append(
                {"index": index, "text": prompt + written, "logprobs": {"tokens": tokens, "token_logprobs": values}}
            )
            count += len(tokens) - bool(written)
        usage = {"prompt_tokens": count, "completion_tokens": len(choices)}
        return Raw({"model": "scripted-1", "choices": choices[::-1], "usage": usage})

    return script


def only_written(call):
    """As llama.cpp answers: with the log-probabilities of the generated token alone."""
    choice = {"text": " A", "logprobs": {"content": [{"token": " A", "logprob": -0.5}]}}
    choices = [choice | {"index": index} for index in range(len(call.body["prompt"]))]
    return Raw({"choices": choices, "usage": {"prompt_tokens": 95, "completion_tokens": 5}})

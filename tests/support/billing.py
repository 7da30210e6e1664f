"""A scripted model that keeps its own bill, whether or not its replies arrive."""

import random
import threading
import time
from dataclasses import replace

from tests.support.scripted import chat

PRICE = {"input": 1, "cached": 1, "output": 10}
"""Dollars per million tokens, so that a reply of 10,000 tokens costs ten cents."""
PROMPT_TOKENS = 20


class Biller:
    """A script. `tokens` takes a random generator and the call's number, and gives the reply's length."""

    def __init__(self, tokens, seed=0, seconds=0.02, faults=0.0, silence=0.0):
        """A share `faults` of the calls is billed, and then is `silence` seconds late, breaks off or has no usage."""
        self.usd = 0.0
        self.calls = self.most_in_flight = self._in_flight = 0
        self._tokens, self._seconds, self._faults, self._silence = tokens, seconds, faults, silence
        self._random, self._lock = random.Random(seed), threading.Lock()

    def __call__(self, call):
        with self._lock:
            self.calls += 1
            limit = call.body.get("max_completion_tokens") or 10**9
            written = min(int(self._tokens(self._random, self.calls)), limit)
            self.usd += (PROMPT_TOKENS * PRICE["input"] + written * PRICE["output"]) / 1e6
            fault = self._random.choice(["late", "cut", "bare"]) if self._random.random() < self._faults else ""
            seconds = self._seconds * self._random.uniform(0.5, 1.5) + self._silence * (fault == "late")
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        time.sleep(seconds)
        with self._lock:
            self._in_flight -= 1
        reply = chat("It is 4.", usage=None if fault == "bare" else (PROMPT_TOKENS, written))
        return replace(reply, breaks_off="close" * (fault == "cut"))


def uneven(generator, number):
    """A median of 400 tokens. About one reply in sixty has over 10,000."""
    return min(generator.lognormvariate(6, 1.5), 32_000)


def dearer(times, after=300):
    """100 tokens a reply, and so many times that after this many calls."""
    return lambda generator, number: 100 * (times if number > after else 1)

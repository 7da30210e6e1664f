"""The option `rollout_tokens`, which is one field, at each of the four doors."""

import evalhub
from tests.support.needs import eventually
from tests.support.scripted import calling

ROWS = [{"input": "Look it up.", "target": "1", "tools": [{"name": "look", "result": "Nothing yet."}]}]


def test_a_rollout_ends_at_its_token_limit_from_every_door(hub, model, page):
    model.replies(calling("look", "{}"))  # for ever, at 100 tokens a call
    _, link = hub.serve("--no-demo")
    hub.json("model", "add", "agent", "openai-compatible/m", "--base-url", model.url)
    hub.json("run", hub.suite(ROWS), "--model", "agent", "--rollout-tokens", 101)
    evalhub.Client(hub.url, hub.token).run(ROWS, model="agent", rollout_tokens=300, progress=False)
    hub.api("runs/", {"suite": "suite", "model": "agent", "rollout_tokens": 400})
    page.goto(link)
    page.goto(f"{hub.url}/runs/new/?suite=suite")
    page.get_by_label("agent", exact=True).check()
    page.get_by_text("Tools and steps").click()
    page.get_by_label("Rollout tokens").fill("450")
    page.get_by_role("button", name="Start").click()
    eventually(lambda: [run["status"] for run in hub.api("runs/")["results"]] == ["completed"] * 4)
    ended = [(each["model_calls"], each["stop_reason"], each["score"]) for each in hub.api("rollouts/")["results"]]
    assert ended == [(calls, "token_limit", 0) for calls in (2, 3, 4, 5)]

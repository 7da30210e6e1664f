"""How soon a long transcript can be read, against Inspect View, and what 100,000 events do to that time.

    python -m benchmarks.viewer [--repeats 7] [--events 100000] [--inspect FOLDER]

Each load is in a new browser context, so nothing is cached. Both servers have answered once before. The clock runs in
the page, from the start of navigation until the agent's first step is on the screen. Without --inspect, inspect-ai is
installed from PyPI into a temporary environment.
"""

import json
import shutil
import statistics
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.processes import (
    EVALHUB,
    INSPECT,
    environment_for,
    evalhub,
    install_peer,
    median_and_range,
    output_of,
    parser_for,
    scratch_folder,
    serving,
)

TURNS = 347
"""Inspect records four events for each turn."""
FIRST_STEP = "Turning to page 1."
# Stamps the frame after the one in which the text is first laid out inside the viewport, and then the whole timeline.
WATCH = """text => {
    const isOnScreen = () => {
        const found = document.evaluate(`//*[not(self::script)][text()[contains(., "${text}")]]`, document, null, 7);
        return Array.from({ length: found.snapshotLength }, (_, n) => found.snapshotItem(n).getBoundingClientRect())
            .some(box => box.height && box.top >= 0 && box.bottom <= innerHeight);
    };
    const isDrawn = () => {
        const drawn = document.querySelector("#timeline")?.dataset.drawn;
        return drawn && Number(drawn) >= window.wanted;
    };
    const stamp = (name, test) => requestAnimationFrame(() => test()
        ? requestAnimationFrame(() => window[name] = performance.now()) : stamp(name, test));
    stamp("readable", isOnScreen);
    stamp("drawn", isDrawn);
}"""


def long_trace(events: int) -> dict[str, Any]:
    """A tool loop as OTLP spans, since Inspect's own log of it would grow with the square of its length."""
    spans = []
    for number in range(events):
        page, start = number // 2 + 1, 1_750_000_000 * 10**9 + number * 10**9
        said = [{"role": "assistant", "parts": [{"type": "text", "content": f"Turning to page {page}."}]}]
        lines = "\n".join(f"Page {page}, entry {entry}: {page * entry % 97} crates" for entry in range(12))
        call = {"operation.name": "chat", "output.messages": json.dumps(said), "request.model": "scripted"}
        call |= {"usage.input_tokens": "100", "usage.output_tokens": "20"}
        tool = {"operation.name": "execute_tool", "tool.name": "read_page", "tool.call.result": lines}
        texts = tool if number % 2 else call
        attributes = [{"key": f"gen_ai.{key}", "value": {"stringValue": text}} for key, text in texts.items()]
        times = {"startTimeUnixNano": str(start), "endTimeUnixNano": str(start + 9 * 10**8)}
        spans.append({"traceId": "1", "spanId": str(number + 1), "name": "step", "attributes": attributes} | times)
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def opened(browser: Browser, url: str, cookies: Any, events: int) -> Page:
    page = browser.new_context(viewport={"width": 1440, "height": 900}, storage_state=cookies).new_page()
    page.set_default_timeout(120_000)
    page.add_init_script(f"window.wanted = {events}; ({WATCH})({json.dumps(FIRST_STEP)})")
    page.goto(url, wait_until="commit")
    return page


def load(browser: Browser, url: str, cookies: Any = None, events: int = 0) -> list[float]:
    """Milliseconds until a page is readable, and with `events` until that many are on the timeline."""
    page = opened(browser, url, cookies, events)
    names = ("readable", "drawn") if events else ("readable",)
    times = [page.wait_for_function(f"() => window.{name}", polling=100).json_value() for name in names]
    page.context.close()
    return times


def most_elements(page: Page) -> int:
    """The most elements that the page has while its conversation is scrolled from end to end."""
    page.wait_for_function("() => window.drawn")
    counts = []
    for share in range(21):
        page.evaluate(
            "share => { const s = document.getElementById('steps'); s.scrollTop = s.scrollHeight * share }", share / 20
        )
        page.wait_for_timeout(200)
        counts.append(page.evaluate("() => document.querySelectorAll('*').length"))
    return int(max(counts))


def main() -> None:
    parser = parser_for(__doc__, repeats=7, events=100_000)
    parser.add_argument("--inspect", type=Path, help="The bin folder of an environment that has inspect-ai already.")
    options = parser.parse_args()
    with scratch_folder() as folder, sync_playwright() as playwright:
        peer, environment = options.inspect or install_peer(folder, INSPECT), environment_for(folder)
        script = Path(__file__).with_name("inspect_transcript.py")
        theirs = output_of(environment, peer / "python", script, folder / "logs", TURNS)
        [log] = folder.glob("logs/*.eval")
        (folder / "long.json").write_text(json.dumps(long_trace(options.events)))
        for path in (log, folder / "long.json"):
            evalhub(environment, "import", path)
        evalhub(environment, "search", "ledger")  # or the server would be indexing while it is timed
        ours = len(evalhub(environment, "events", 1)["events"])

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        with (
            serving([*EVALHUB, "serve", "--no-demo"], environment, folder) as hub,
            serving([str(peer / "inspect"), "view", "start", "--log-dir", "logs"], environment, folder) as view,
        ):
            page = browser.new_page()
            page.goto(evalhub(environment, "user", "link")["sign_in"])
            cookies = page.context.storage_state()
            page.close()
            loads = {
                f"Inspect View, {theirs:,} events": (
                    f"{view}/#/logs/{log.name}/samples/sample/1/1/transcript",
                    None,
                    0,
                ),
                f"EvalHub, the same log ({ours:,} of its events)": (f"{hub}/rollouts/1/", cookies, ours),
                f"EvalHub, {options.events:,} events": (f"{hub}/rollouts/2/", cookies, options.events),
            }
            rounds = [[load(browser, *each) for each in loads.values()] for _ in range(options.repeats + 1)][1:]
            elements = [most_elements(opened(browser, *each)) for each in list(loads.values())[1:]]
    report(list(loads), rounds, elements)


def report(names: list[str], rounds: list[list[list[float]]], elements: list[int]) -> None:
    for name, loads in zip(names, zip(*rounds, strict=True), strict=True):
        readable, *drawn = (statistics.median(times) for times in zip(*loads, strict=True))
        print(f"{name}: readable in {readable:,.0f} ms" + "".join(f", whole timeline in {ms:,.0f} ms" for ms in drawn))
    for label, above, target in (("Inspect View over EvalHub", 0, "at least 5"), ("Long over short", 2, "at most 2")):
        ratios = [times[above][0] / times[1][0] for times in rounds]
        print(f"{label}:", median_and_range(ratios, 2, f"; target {target}"))
    print("Most elements in the page while scrolling: {:,} and {:,}".format(*elements))


if __name__ == "__main__":
    main()

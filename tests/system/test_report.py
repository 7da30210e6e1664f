"""A report from the command line, the Compare page and Python, read in a browser with no network."""

import re

from playwright.sync_api import expect

import evalhub
from tests.support.browser import MARKUP, serious_violations
from tests.support.pictures import RED, data_url
from tests.support.traces import saved


def test_a_report_opens_from_a_file_with_every_request_blocked(hub, page, chromium):
    content = [{"type": "text", "text": MARKUP}, {"type": "image_url", "image_url": {"url": data_url(RED)}}]
    for scores in ([1, 1], [0, 1], [0, 0]):
        messages = [{"role": "user", "content": content}, {"role": "assistant", "content": MARKUP}]
        rows = [{"id": n, "messages": messages, "score": s, "tags": ["a"], "cost_usd": 1} for n, s in enumerate(scores)]
        hub.json("import", saved(hub.folder, rows))
    hub.text("report", 1, 2, "--output", "command.html")
    server, link = hub.serve("--no-demo")
    evalhub.Client(hub.url, hub.token).report([1, 2], output=hub.folder / "python.html")

    page.goto(link)
    page.goto(f"{hub.url}/compare/?run=3&base=1&candidate=2")
    with page.expect_navigation():
        page.locator("#paired [name=candidate]").select_option("3")
    page.go_back()
    expect(page.locator("#paired [name=candidate]")).to_have_value("2")  # the pair that the page shows
    page.goto(f"{hub.url}/compare/?base=1&candidate=2")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a report").click()
    download.value.save_as(hub.folder / "page.html")
    page.close()
    server.kill()
    server.communicate()
    files = [hub.folder / f"{door}.html" for door in ("command", "python", "page")]
    assert len({re.sub("Made on .{16}", "", file.read_text()) for file in files}) == 1

    tab, seen = chromium.new_page(offline=True), []
    tab.route(re.compile("^(?!file:)"), lambda route: route.abort())
    tab.on("request", lambda request: seen.append(request.url))
    tab.on("console", lambda message: seen.append(message.text))
    tab.goto(files[0].as_uri())
    expect(tab.get_by_role("img", name=re.compile("Each run's score"))).to_have_count(3)
    expect(tab.locator(".turns .raw").first).to_have_text(MARKUP)
    assert (tab.locator("img").first.evaluate("image => image.naturalWidth"), seen) == (8, [files[0].as_uri()])
    assert serious_violations(tab) == []
    # Even a script that had found its way into the file would not run.
    files[0].write_text(files[0].read_text().replace("<body>", "<body><script>document.title = 'ran'</script>"))
    tab.reload()
    assert (tab.title() != "ran", "Content Security Policy" in seen[-1]) == (True, True)
    tab.close()

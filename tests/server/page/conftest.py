"""The web page is tested in a real browser against a real server."""

from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.frontends.browser import chromium
from tests.server.page.driving import require_program
from tests.waiting import PATIENCE

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser():
    require_program("chromium")
    with sync_playwright() as playwright, chromium(playwright) as browser:
        yield browser


@pytest.fixture
def visit(browser, address, serve):
    """Opens the page. No test may leave its origin or put an error of its own on the console.

    It asks for `serve` so that a test's own server stops only after its pages have closed.
    """
    visits, faults = [], []

    def visit(url=f"{address}/", *, failing_requests=False, before=None, **options):
        def check_request(request):
            if not request.url.removeprefix("blob:").startswith(url.rpartition("/")[0] + "/"):
                faults.append(request.url)

        def check_message(message):
            expected = failing_requests and message.text.startswith("Failed to load resource")
            if message.type in ("error", "warning") and not expected:
                faults.append(message.text)

        page = browser.new_page(**options)
        visits.append(page)
        page.context.set_default_timeout(1000 * PATIENCE)
        page.on("request", check_request)
        page.on("console", check_message)
        page.on("pageerror", faults.append)
        if before:
            before(page)
        page.goto(url)
        return page

    yield visit
    for page in visits:
        page.context.close()
    assert faults == []


@pytest.fixture
def api(client):
    """What a single request with the whole photo gives."""

    def api(route, photo, files=(), **fields):
        files = {"file": photo.read_bytes() if isinstance(photo, Path) else photo, **dict(files)}
        answer = client.post(f"/api/{route}", files=files, data=fields)
        return answer.raise_for_status().content

    return api

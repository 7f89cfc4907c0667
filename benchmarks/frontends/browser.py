"""A browser that reaches nothing but 127.0.0.1, and what all who drive the page need."""

import shutil

from playwright.sync_api import Browser, Page, Playwright

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
SETTLED = """async () => {
    for (const start = Date.now(); Date.now() < start + 120_000; ) {
        await new Promise(requestAnimationFrame);
        if (!activity.textContent && !tally.textContent.includes("waiting")) return;
    }
    throw new Error(`still ${activity.textContent}, with ${tally.textContent}`);
}"""


def chromium(playwright: Playwright) -> Browser:
    """The system's own, rather than one that Playwright downloads."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


def settled(page: Page) -> None:
    """Waits until the page waits for nothing."""
    page.evaluate(SETTLED)


def spot(page: Page, x: float, y: float) -> tuple[float, float]:
    """Where the window shows the middle of a pixel of the current photo."""
    width = int(page.locator("#size").inner_text().split()[0])
    page.locator("#stage").scroll_into_view_if_needed()
    box = page.locator("#picture").bounding_box()
    assert box is not None
    scale = box["width"] / width
    return box["x"] + (x + 0.5) * scale, box["y"] + (y + 0.5) * scale

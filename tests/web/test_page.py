"""The page, in headless Chromium. Set JAXSIM_SCREENSHOTS to a folder to keep pictures of it."""

import asyncio
import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import viewer
from playwright.sync_api import expect

from baselines.solvers.si2 import ExplorerAgent

pytestmark = [
    pytest.mark.xdist_group("web"),
    pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH"),
]
expect.set_options(timeout=60_000)
NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(site):
    with viewer.browser() as chromium:
        page, problems = chromium.new_page(viewport={"width": 1200, "height": 760}), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda x: x.url.startswith(site.page) or problems.append(x.url))
        yield page
        assert not problems


def look(page, name):
    """Nothing may spill sideways, on a wide screen or a narrow one."""
    for width in (380, 1200):
        page.set_viewport_size({"width": width, "height": 760})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("JAXSIM_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}.png", full_page=True)


def drag(page, start, end):
    box = page.locator("#editor-board").bounding_box()
    (x0, y0), (x1, y1) = (
        (box["x"] + (x + 0.5) * box["width"] / 10, box["y"] + (y + 0.5) * box["height"] / 10)
        for x, y in (start, end)
    )
    page.mouse.move(x0, y0)
    page.mouse.down()
    page.mouse.move(x1, y1)
    page.mouse.up()


class Clumsy(ExplorerAgent):
    """It first walks into the wall below the start."""

    bumps = 3

    async def deliberate_maze(self):
        self.bumps -= 1
        return "S" if self.bumps >= 0 else await super().deliberate_maze()

    async def send_telemetry(self, websocket):
        data = {"visited": list(self.visited), "current_probs": self.probabilities, "note": NAME}
        await websocket.send(json.dumps({"action": "telemetry", "data": data}))

    async def _react(self, websocket, message):
        await super()._react(websocket, message)
        if message.get("position") == [9, 9]:
            await websocket.close()


def test_a_drawn_map_is_saved_and_an_agent_finishes_it(site, page):
    page.goto(f"{site.page}/#editor")
    verdict, saved = page.locator("#editor-verdict"), site.folder / "maps" / f"{NAME}.json"
    expect(verdict).to_have_text("Solvable in 18 moves.")
    drag(page, (0, 1), (7, 1))
    drag(page, (2, 5), (9, 5))
    expect(verdict).to_have_text("Solvable in 32 moves.")
    drag(page, (0, 7), (9, 7))
    expect(verdict).to_contain_text("Not solvable")
    look(page, "editor")
    page.click("#editor-undo")
    page.fill("#editor-name", NAME)
    page.click("#editor-save")
    expect(page.locator("#editor-notice")).to_have_text(f"Saved {NAME}.json.")
    drawn = saved.read_text()
    assert json.loads(drawn)["grid"][1] == ["obstacle"] * 8 + ["floor"] * 2

    page.click("#editor-generate")
    expect(verdict).to_have_text(re.compile(r"Solvable in (?!32)"))
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.click("#editor-save")
    expect(page.locator("#editor-notice")).to_have_text("Not saved.")
    assert saved.read_text() == drawn
    page.click("#editor-open")
    expect(verdict).to_have_text("Solvable in 32 moves.")

    page.click("nav >> text=Maze")
    page.select_option("#maze-maps", saved.name)
    page.click("#maze-load")
    expect(page.locator("#maze-run")).to_have_text("ready")
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, asyncio.wait_for(Clumsy(site.agents, delay=0).run(), 60))
        expect(page.locator("#maze-agent")).to_have_text("connected")
        page.click("#maze-start")
        expect(page.locator("#maze-run")).to_have_text("solved")
    expect(page.locator("#maze-counts")).to_contain_text(", 3")
    expect(page.locator("#maze-telemetry")).to_contain_text(NAME)
    assert not page.locator("img").count()
    look(page, "maze")


def test_the_gallery_plays_scrubs_and_can_be_taken_over(site, page):
    page.goto(f"{site.page}/#gallery")
    note, clock, reward = (page.locator(f"#gallery-{name}") for name in ("note", "clock", "reward"))
    expect(note).to_have_text("Solved")
    expect(reward).to_have_text(f"-{clock.text_content()}")
    page.fill("#gallery-time", "0")
    expect(clock).to_have_text("0")
    page.click("#gallery-step")
    expect(reward).to_have_text("-1")

    page.select_option("#gallery-player", "runs/first/")
    page.check("#gallery-wall")
    page.select_option("#gallery-speed", "4")
    expect(note).to_have_text("16 of 16 solved")
    look(page, "wall")

    page.uncheck("#gallery-wall")
    page.select_option("#gallery-id", "Maze-perfect-v0")
    expect(page.locator("#gallery-player")).to_have_value("solver")
    expect(note).to_have_text("Solved")
    page.fill("#gallery-time", "0")
    expect(clock).to_have_text("0")
    page.check("#gallery-steer")
    page.keyboard.press("KeyW")
    expect(clock).to_have_text("1")
    expect(page.locator("#gallery-time")).to_have_attribute("max", "1")
    look(page, "steer")
    page.uncheck("#gallery-steer")
    expect(note).to_have_text("Solved")

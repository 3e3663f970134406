"""The notebooks' controls work in JupyterLab, in a real browser. `make test-notebooks` runs this."""

import io
import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from support.places import ROOT

NOTEBOOKS = ROOT / "notebooks"
PATIENCE_SECONDS = 60
GOLD = (255, 215, 0)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A JupyterLab with settings of its own, on a copy of the notebooks. Gives its `url` and `token`."""
    home = tmp_path_factory.mktemp("jupyter")
    shutil.copytree(NOTEBOOKS, home / "notebooks")
    folders = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        # These three would call on other hosts.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=home / "notebooks", env=os.environ | folders) as process:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            # The page is written after the file of facts, so that one is whole by then.
            while not list(home.glob("RUNTIME/jpserver-*-open.html")):
                assert process.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.2)
            yield json.loads(next(home.glob("RUNTIME/jpserver-*.json")).read_text())
        finally:
            process.terminate()


@pytest.fixture
def page():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "install Chromium, or name its program in CHROMIUM"
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page(viewport={"width": 1400, "height": 1400})
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield page
        browser.close()


def first_widget(page, server, name):
    """Opens a notebook and runs it as far as its first controls."""
    page.goto(f"{server['url']}lab/workspaces/{name}/tree/{name}.ipynb?token={server['token']}")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_role("menuitem", name="Run Selected Cell and Do not Advance").click()
    return page.locator(".widget-interact").first


def on_screen(picture):
    return np.asarray(Image.open(io.BytesIO(picture.screenshot())).convert("RGB"))


def test_a_slider_changes_the_picture(page, server):
    widget = first_widget(page, server, "booleans")
    picture = widget.locator("img")

    def filled_share_of_the_intersection():
        return (np.array_split(on_screen(picture), 4, axis=1)[1] == GOLD).all(axis=-1).mean()

    assert filled_share_of_the_intersection() > 0.01
    before = picture.get_attribute("src")

    # At the far end of `shift`, the circle and the box no longer meet.
    shift = widget.locator(".widget-slider", has_text="shift")
    shift.locator(".noUi-handle").hover()
    page.mouse.down()
    page.mouse.move(1399, shift.bounding_box()["y"])
    page.mouse.up()
    expect(shift.locator(".widget-readout")).to_have_text("100")
    expect(picture).not_to_have_attribute("src", before)
    assert filled_share_of_the_intersection() == 0


def test_the_switch_turns_antialiasing_off(page, server):
    widget = first_widget(page, server, "antialiasing")
    picture = widget.locator("img")

    def gray_share():
        pixels = on_screen(picture)
        return ((np.ptp(pixels, axis=-1) == 0) & (pixels[..., 0] > 0) & (pixels[..., 0] < 255)).mean()

    with_antialiasing, before = gray_share(), picture.get_attribute("src")
    widget.get_by_role("checkbox").uncheck()
    expect(picture).not_to_have_attribute("src", before)
    assert gray_share() < with_antialiasing - 0.1

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.publish.sites import ID, make_site
from verify.host.checking import Checker
from verify.publish import build_site

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Served under a sub-path."""
    root = make_site(tmp_path_factory.mktemp("browser"))
    build_site(root, Checker())
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if not (program := os.environ.get("VERIFY_CHROMIUM") or shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.mark.parametrize(("code", "theme", "width"), [("fr", "dark", 360), ("en", "light", 1280)])
def test_a_reader_gets_from_a_number_to_its_evidence(site, browser, code, theme, width):
    page = browser.new_page(color_scheme=theme, viewport={"width": width, "height": 4000})
    trouble = []
    page.on("console", lambda said: said.type == "error" and trouble.append(said.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda asked: asked.url.startswith(site) or trouble.append(asked.url))
    page.goto(f"{site}{code}/{ID}/")
    expect(page.locator('[data-state="drawn"]')).to_have_count(5, timeout=30_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    violations = Axe().run(page).response["violations"]
    assert [v for v in violations if v["impact"] in ("serious", "critical")] == []
    page.locator(".vm-lead a").press("Enter")
    expect(page.locator("dialog .vm-asked")).to_contain_text("3/4")
    page.keyboard.press("Escape")
    page.click(".vm-switch")
    expect(page).to_have_url(f"{site}{'en' if code == 'fr' else 'fr'}/{ID}/")
    assert trouble == []
    page.close()


def test_without_scripts_charts_are_tables_and_numbers_are_links(site, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{site}en/{ID}/")
    expect(page.locator(".vm-chart table").first).to_be_visible()
    page.click(".vm-lead a")
    expect(page.locator(".vm-card:target")).to_contain_text("Wilson")

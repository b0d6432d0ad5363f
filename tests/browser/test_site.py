import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.publish.sites import HOSTILE, ID, MAZE, RULES

pytestmark = pytest.mark.xdist_group("browser")
READERS = pytest.mark.parametrize(
    ("code", "theme", "width"), [("fr", "dark", 360), ("en", "light", 1280)]
)


def assert_usable(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    violations = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    serious = [v for v in violations if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []


def plots(page):
    expect(page.locator('.vm-chart:not([data-state="drawn"])')).to_have_count(0)
    return page.evaluate("[...document.querySelectorAll('.vm-plot')].map((plot) => plot.data)")


@READERS
def test_a_reader_gets_from_a_number_to_its_evidence(site, visit, code, theme, width):
    page = visit(f"{code}/{ID}/", width, 4000, color_scheme=theme, has_touch=True)
    intervals, differences, null, _, _ = plots(page)
    assert intervals[0]["x"] == [75, 37.5, 12.5]
    assert differences[0]["y"] == [3, 6, 2, 5, 1, 4, 0, 3]
    assert sum(null[0]["y"]) == pytest.approx(100)
    ticks = page.locator(".vm-plot").first
    expect(ticks).to_contain_text({"fr": "80\u00a0%", "en": "80%"}[code])
    expect(ticks).to_contain_text(HOSTILE[:8])
    assert_usable(page)

    number = page.locator(".vm-lead a")
    for opening in (number.click, number.tap, lambda: number.press("Enter")):
        opening()
        expect(page.locator("dialog[open] .vm-asked")).to_contain_text("3/4")
        card = page.inner_text("dialog[open]")
        page.keyboard.press("Escape")
    identity = page.get_attribute("meta[name=verified-report]", "data-sha256")
    assert all(part in card for part in ("Wilson", "wins.new.n", "rows.csv:2", identity))

    page.click("#vm-theme")
    colour = {"dark": "#0e8074", "light": "#4cc7b6"}[theme]  # of the other theme
    page.wait_for_function(
        "c => document.querySelector('.vm-plot').data[0].marker.color == c", arg=colour
    )
    page.click(".vm-switch")
    expect(page).to_have_url(f"{site}{'en' if code == 'fr' else 'fr'}/{ID}/")
    scheme = {"dark": "default", "light": "slate"}[theme]
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", scheme)


@pytest.mark.parametrize(("code", "theme", "width"), [("fr", "light", 1280), ("en", "dark", 360)])
def test_every_kind_of_page_is_usable(site, visit, code, theme, width):
    page = visit(f"{code}/{MAZE}/", width, charts=False, color_scheme=theme)
    page.click(".vm-browser button")
    expect(page.locator(".vm-browser")).to_have_attribute("data-said", "agrees")
    assert_usable(page)
    for path in (f"{RULES}/", "", "archive/", f"{RULES}/numbers/", "404.html"):
        page.goto(f"{site}{code}/{path}")
        assert_usable(page)


def test_the_door_leads_to_the_latest_result_in_the_readers_language(site, visit):
    page = visit("", charts=False, locale="en-GB")
    expect(page).to_have_url(f"{site}en/")
    expect(page.locator(".vm-latest .vm-teaser")).to_be_in_viewport(ratio=1)
    expect(page.locator(".vm-latest .vm-teaser")).to_contain_text("75.0%")
    page.click(".vm-links a[href$='archive/']")
    results = ["Descriptive", "Negative result", "Descriptive"]
    expect(page.locator(".vm-result")).to_have_text(results)


@pytest.mark.parametrize(
    ("code", "word", "foreign"), [("fr", "HERISSON", "hedgehogs"), ("en", "hedgehogs", "hérissons")]
)
def test_search_keeps_to_its_language(site, visit, code, word, foreign):
    page = visit(f"{code}/archive/", charts=False)
    assert_found = expect(page.locator("#vm-search section")).to_have_count
    page.click("#vm-find")
    page.fill("#vm-search input", "trial")
    expect(page.locator("#vm-search h2")).to_have_text(["Trials", f"A <b>trial</b> & {code}"])
    page.fill("#vm-search input", foreign)
    assert_found(0)
    page.fill("#vm-search input", word)
    assert_found(1)
    assert_usable(page)
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{site}{code}/{MAZE}/#on-8-seeds")


def test_the_player_steps_through_any_episode(root, visit):
    page = visit(f"en/{MAZE}/", charts=False)
    story, boards = page.locator(".vm-story"), page.locator(".vm-pair .vm-board")
    expect(story).to_contain_text("Action 0/")
    expect(boards.first.locator(".vm-dragon, .vm-treasure, .vm-hidden")).to_have_count(0)
    expect(boards.last.locator(".vm-dragon, .vm-treasure, .vm-hidden")).to_have_count(22)
    page.get_by_label("Step forward").click()
    expect(story).to_contain_text("Action 1/")
    page.get_by_role("button", name="Play").click()
    expect(story).not_to_contain_text("Action 1/")

    line = (root / "data" / MAZE / "episodes/0002.jsonl").read_text().splitlines()[3]
    episode = json.loads(line)["episode"]
    outcome = episode["outcome"]
    page.select_option(".vm-player select", label="Mémoire")
    page.fill(".vm-player [type=number]", "4")
    page.keyboard.press("Tab")
    expect(page.locator(".vm-player code").first).to_have_text(episode["id"])
    assert boards.first.locator(".vm-remembered").count() == len(outcome["memory"]["walls"]) > 0
    page.get_by_role("slider").press("End")
    expect(story).to_contain_text(f"Action {outcome['actions']}/{outcome['actions']}")
    assert ("He wins" in story.inner_text()) == outcome["won"]
    expect(boards.first.locator(".vm-wall")).to_have_count(outcome["walls_found"])


def test_episodes_are_listed_as_episodes_under_the_pages_own_labels(visit):
    page = visit(f"fr/{MAZE}/", 360, charts=False)
    page.click(".vm-lead a")
    page.click(".vm-items button")
    page.select_option(".vm-items select >> nth=1", label="Mémoire")
    first = page.locator(".vm-items article").first
    expect(first).to_contain_text("· Mémoire ·")
    expect(first.locator("dt")).to_have_text(["Épisode", "Actions", "Emplacement"])
    page.locator(".vm-items article").last.scroll_into_view_if_needed()
    expect(page.locator(".vm-pager")).to_be_in_viewport()


def test_without_scripts_all_can_be_read(site, visit):
    page = visit(f"en/{MAZE}/", java_script_enabled=False)
    expect(page.locator(".vm-chart table").first).to_be_visible()
    expect(page.locator(".vm-player")).to_contain_text("main/none/0/0/0")
    expect(page.locator("button:visible")).to_have_count(0)
    page.click(".vm-lead a")
    expect(page.locator(".vm-card:target")).to_contain_text("sign-flip")
    page.goto(f"{site}en/{RULES}/")
    expect(page.locator(".vm-cells")).to_be_visible()
    page.click(".vm-lead a")
    expect(page.locator(".vm-card:target")).to_contain_text("Conserved (rule 2 2")


def test_levels_differ_by_more_than_colour(visit):
    looks = visit("en/archive/").evaluate(
        """["proved", "rerun", "replayed", "recomputed", "quoted", "plan"].map((level) => {
            const link = document.querySelector(".vm-n");
            link.dataset.level = level;
            const style = getComputedStyle(link);
            return style.textDecorationStyle + style.textDecorationThickness;
        })"""
    )
    assert len(set(looks)) == 6


def test_in_print_a_chart_is_whole_or_else_its_table(visit):
    page = visit(f"fr/{ID}/", color_scheme="dark")
    first, last = page.locator(".vm-chart").first, page.locator(".vm-chart").last
    expect(first).to_have_attribute("data-state", "drawn")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(last.locator("table")).to_be_visible()
    expect(first.locator(".main-svg[viewBox]").first).to_be_visible()
    expect(page.locator("button:visible:not(th *, .vm-series *)")).to_have_count(0)
    expect(page.locator("h1")).to_have_css("color", "rgb(28, 35, 39)")


def test_a_chart_keeps_its_height_when_the_window_changes(visit):
    page = visit(f"en/{ID}/", height=4000)
    plots(page)
    drawing = page.locator('[data-chart="null"] .main-svg').first
    width, height = map(drawing.get_attribute, ("width", "height"))
    page.set_viewport_size({"width": 600, "height": 4000})
    expect(drawing).not_to_have_attribute("width", width)
    assert drawing.get_attribute("height") == height


def test_a_page_weighs_under_300_kb_and_plotly_comes_only_with_a_chart(site, visit):
    fetched = "['navigation', 'resource'].flatMap((kind) => performance.getEntriesByType(kind))"
    sizes = f"Object.fromEntries({fetched}.map((each) => [each.name, each.decodedBodySize]))"
    page = visit(f"fr/{MAZE}/")
    expect(page.locator(".vm-chart").first).to_have_attribute("data-state", "drawn")
    loaded = page.evaluate(sizes)
    del loaded[f"{site}assets/plotly.min.js"]
    assert 150_000 < sum(loaded.values()) < 300_000
    page.goto(f"{site}fr/archive/", wait_until="networkidle")
    assert not [name for name in page.evaluate(sizes) if "plotly" in name or "chart" in name]

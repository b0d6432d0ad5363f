"""Search, phones and the marks that keep evidence from misleading, on a site with a history."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.test_site import assert_usable, plots
from tests.publish.journal import GHOST, GONE, INSTALL, MODELS, NEW, OLD, PENDING, TRIAL, journal
from verify import api

pytestmark = pytest.mark.xdist_group("browser")
UPRIGHT, TURNED, DESKTOP = (360, 640), (640, 360), (1280, 800)
BOXES = "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return journal(tmp_path_factory)


def boxes(locator):
    return [box for box in locator.evaluate_all(BOXES) if box["width"]]


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) > 3


def is_on_top(locator):
    """Whether a finger at its centre would land on it."""
    return locator.evaluate(
        """(element) => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})


def found(page, query):
    page.fill("#vm-search input", "")
    expect(page.locator("#vm-search [role=status]")).to_have_count(0)
    page.fill("#vm-search input", query)
    expect(page.locator("#vm-search [role=status]")).to_be_visible()
    return page.locator("#vm-search h2").all_inner_texts()


@pytest.mark.parametrize(
    ("code", "mark", "queries"),
    [
        (
            "en",
            "Superseded:",
            ["memories", "Wilson,", "200000", "200 000", "(GAME)", "constructor"],
        ),
        (
            "fr",
            "Remplacée\u00a0:",
            ["jeux", "coeur", "verifiees", "vérifions", "200000", "d'un cœu"],
        ),
    ],
)
def test_search_finds_a_word_in_any_of_its_forms(visit, code, mark, queries):
    page = visit(f"{code}/archive/", *UPRIGHT)
    fetched = "performance.getEntriesByType('resource').map((each) => each.name).join()"
    assert not re.search("lunr|search", page.evaluate(fetched))
    page.click("#vm-find")
    for query in (*queries, "Maverick", "qwen3 " + queries[0]):
        pages = found(page, f"{query} Llama")
        assert pages == ["The new one", f"{mark} The old one"], query
    for query in ("zebra", "Llama zebra", "*", "20000000", "<zq>:^~"):
        assert found(page, query) == [], query


def test_search_lists_each_page_once_with_a_count(visit):
    page = visit("en/archive/", *UPRIGHT)
    page.click("#vm-find")
    assert len(set(found(page, "one"))) == page.locator("#vm-search section").count() >= 6
    assert found(page, "trial") == ["The trial one"]
    expect(page.locator("#vm-search section p").first).to_have_text(re.compile("^Not enough"))
    assert len(found(page, "report")) == 5
    expect(page.locator("#vm-search [role=status]")).to_have_text("Pages found: 5")
    expect(page.locator("#vm-search summary").first).to_contain_text("Other sections: ")
    assert_usable(page)
    page.locator("#vm-search section").last.scroll_into_view_if_needed()
    assert is_on_top(page.locator("#vm-search button"))
    assert found(page, "Brier") == ["Pending: The pending one", "The trial one"]
    expect(page.locator("#vm-search section").last).to_contain_text("0.85 · yes · Brier · 0.0225")
    expect(page.locator("#vm-search mark").last).to_have_text("Brier")


def test_search_comes_back_with_the_network(site, browser):
    with browser.new_page() as page:
        page.goto(f"{site}en/archive/")
        page.context.set_offline(True)
        page.click("#vm-find")
        assert found(page, "ghost") == []
        expect(page.locator("#vm-search")).to_contain_text("could not be loaded")
        page.context.set_offline(False)
        page.fill("#vm-search input", "ghosts")
        expect(page.locator("#vm-search h2")).to_have_text(["The ghost one"])


@pytest.mark.parametrize("size", [UPRIGHT, TURNED, DESKTOP])
def test_the_banner_is_in_view_wherever_a_link_lands(site, visit, size):
    page = visit(f"fr/{OLD}/#limits", *size, charts=False)
    card = page.locator("a[data-number=long]").get_attribute("href")
    for address in (None, f"{site}fr/{OLD}/{card}"):
        if address:
            page.goto(address)
        banner, target = page.locator(".vm-banner > p"), page.locator(":target")
        expect(target).to_be_in_viewport()
        expect(banner).to_be_in_viewport(ratio=1)
        assert page.evaluate("scrollY") > 200
        assert is_on_top(banner.locator("time"))
        assert boxes(banner)[0]["height"] < size[1] / 4
        assert not overlap(*boxes(banner), *boxes(target))


def test_each_chart_is_legible_on_a_phone_either_way_up(visit):
    page = visit(f"fr/{NEW}/", 640, 9000)
    _, lines, *_ = plots(page)
    for width in (640, 360):
        resize(page, width, 9000)
        page.wait_for_function(
            """[...document.querySelectorAll(".vm-plot")].every((plot) =>
                plot.querySelector(".main-svg").clientWidth === plot.clientWidth)"""
        )
        for chart in page.locator(".vm-chart").all():
            (frame,), (area,) = boxes(chart), boxes(chart.locator(".nsewdrag"))
            texts = boxes(chart.locator(".main-svg text, .vm-series button"))
            assert area["width"] > frame["width"] * 0.5
            assert all(frame["left"] < t["left"] < t["right"] < frame["right"] for t in texts)
            assert not any(overlap(a, b) for a, b in combinations(texts, 2))
            if chart.get_attribute("data-chart") != "differences":
                shown = chart.locator(".main-svg text, .vm-series").all_text_contents()
                assert all(model in "".join(shown) for model in MODELS)
    expect(page.locator("[data-chart=xy] .xtick").last).to_have_text("200\u202f000")
    expect(page.locator("[data-chart=differences] .ytitle")).to_have_text("Écart (points)")

    assert all([round(x) for x in series["x"]] == [0, 1, 2] for series in lines)
    bars = sorted(box["x"] for box in boxes(page.locator("[data-chart=lines] .yerror")))
    assert len(bars) == 12
    assert all(b - a > 5 for a, b in combinations(bars, 2))
    page.locator("[data-chart=lines] .vm-series button").first.click()
    expect(page.locator("[data-chart=lines] .yerror")).to_have_count(9)


def test_the_names_of_rows_stay_in_view(visit):
    page = visit(f"en/{NEW}/", *UPRIGHT, charts=False)
    table = page.locator("article > .vm-table")
    row = table.locator("tbody tr").last
    row.scroll_into_view_if_needed()
    assert table.evaluate("(table) => ((table.scrollLeft = 999), table.scrollLeft)") > 40
    names = row.locator("th")
    assert all(map(is_on_top, (*names.all(), row.locator("td").last)))
    assert not overlap(*boxes(names))
    assert boxes(names)[-1]["right"] < 360 * 0.62


@pytest.mark.parametrize(("code", "theme"), [("fr", "dark"), ("en", "light")])
def test_the_protocol_fits_a_phone(site, visit, code, theme):
    page = visit(f"{code}/{TRIAL}/", *UPRIGHT, charts=False, color_scheme=theme)
    assert_usable(page)
    for path in (TRIAL, NEW, "rules", PENDING, GONE, f"{OLD}/numbers"):
        page.goto(f"{site}{code}/{path}/")
        cells = boxes(page.locator(".vm-own :is(th, td), .vm-card :is(th, td), article p"))
        assert all(cell["right"] <= 360 for cell in cells), path
        names = page.locator(".vm-own tbody th")
        assert all(name["width"] > 120 for name in boxes(names)), path


@pytest.mark.parametrize("size", [UPRIGHT, TURNED])
def test_all_of_a_card_is_within_reach(visit, size):
    page = visit(f"en/{NEW}/", *size, charts=False)
    content, close = page.locator("#vm-dialog > div"), page.locator("#vm-dialog form button")
    for name in ("long", "gain.mean"):
        page.click(f"p > a[data-number='{name}']")
        expect(page.locator(".vm-asked")).to_be_in_viewport()
        assert content.evaluate("(e) => e.scrollTop") == 0
        assert boxes(page.locator(".vm-asked td"))[-1]["right"] < boxes(content)[0]["right"]
        moved = content.evaluate("(e) => ((e.scrollTop = 9999), e.scrollTop)")
        assert is_on_top(close)
        close.click()
    assert moved > 0
    page.locator("article > .vm-table a.vm-n").first.click()
    expect(page.locator(".vm-asked th")).to_have_text("…k")


def test_a_card_agrees_with_its_mark_and_names_its_source(visit):
    page = visit(f"fr/{NEW}/", charts=False)
    card = page.locator("#vm-dialog .vm-card")
    for link, words in (("[data-format=stated]", "telle que son auteur"), ("", "calculé ici")):
        number = page.locator(f"p > a[data-number=gap]{link}").first
        expect(number).to_have_attribute("data-level", "quoted")
        number.click()
        expect(card.locator("p").first).to_contain_text(re.compile(f"^cité .*{words}"))
        said = card.inner_text()
        page.keyboard.press("Escape")
    assert "Leur article, second tableau" in said
    assert "Their paper" not in said
    number.click()
    card.locator("summary").click()
    expect(card.get_by_text("Their paper, second table")).to_be_visible()


def test_marks_stand_beside_what_they_qualify(site, visit):
    page = visit(f"en/{TRIAL}/", *UPRIGHT, charts=False)
    expect(page.locator(".vm-chart figcaption").get_by_text("* Exploratory")).to_be_visible()
    page.goto(f"{site}en/rules/")
    checklist = page.locator(".vm-checklist").inner_text()
    assert re.search(r"Negative result.*Not enough to go on.*Beats chance\s+yes", checklist, re.S)


@pytest.mark.parametrize("size", [UPRIGHT, TURNED])
def test_the_player_fits_a_phone_and_opens_on_the_outside_player(visit, size):
    page = visit(f"fr/{GHOST}/", *size, charts=False)
    player = page.locator(".vm-player")
    expect(player.locator("option:checked")).to_have_text("outsider")
    expect(player.locator(".vm-story")).to_contain_text("Le fantôme est chez lui")
    assert "hevalier" not in player.inner_text()
    expect(player.locator(".vm-pair .vm-ghost")).to_have_count(2)
    parts = boxes(player.locator(".vm-pair .vm-board, .vm-transport, .vm-story"))
    assert max(part["bottom"] for part in parts) - parts[0]["top"] < size[1]
    assert parts[0]["width"] > 140


def test_the_players_error_stays_until_an_episode_loads(site, browser):
    with browser.new_page() as page:
        page.add_init_script("IntersectionObserver.prototype.observe = () => {}")
        page.goto(f"{site}en/{GHOST}/")
        story = page.locator(".vm-story")
        page.get_by_role("button", name="Play").click()
        page.context.set_offline(True)
        page.select_option(".vm-player select", label="script")
        expect(story).to_have_text("This episode could not be loaded.")
        expect(page.locator(".vm-transport :enabled, .vm-pair .vm-board > *")).to_have_count(0)
        assert "outsider/" not in page.inner_text(".vm-player .vm-note >> nth=-1")
        page.context.set_offline(False)
        page.fill(".vm-player [type=number]", "2")
        page.keyboard.press("Tab")
        expect(story).to_contain_text("Action 0/")
        expect(page.locator(".vm-player code").first).to_have_text("main/script/1/0/0")


def test_the_printed_commands_install_verify_and_check_the_page(root, site, visit):
    page = visit(f"en/{NEW}/?a=$(b)#check", charts=False)
    commands = page.locator(".vm-check pre")
    expect(commands).to_have_text(
        [
            f'pip install "verified-measures @ git+{INSTALL}"',
            f"verify {site}en/{NEW}/",
            f"verify {NEW}.zip",
        ]
    )
    assert api.check(commands.nth(1).inner_text().split()[1]).verdict == "verified"
    page.click(".vm-check a[href='numbers/']")
    with page.expect_download() as download:
        page.click("a[download]")
    assert download.value.suggested_filename == f"{NEW}.csv"
    earlier = root / "site/reports" / NEW / "numbers.csv"
    assert download.value.path().read_bytes() == earlier.read_bytes()

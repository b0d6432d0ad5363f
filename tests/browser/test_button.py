"""The button, the drop zone and the items, on pages that were drafted from a user's files."""

import json
import random
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.builders import Built, dice_study, rate
from tests.publish.sites import HOSTILE, serving, zipped
from verify import api
from verify.cli.main import run
from verify.publish.i18n.templating import files_under

pytestmark = pytest.mark.xdist_group("browser")
FIXTURES = Path(__file__).parents[1] / "sources/evaluations/fixtures"
WAIT = """const until = async (find) => {
    while (!find()) await new Promise((go) => setTimeout(go, 20));
    return find();
};"""
CHECK = f"""async (files) => {{
    {WAIT}
    const panel = await until(() => document.querySelector(".vm-browser:not([hidden])"));
    const drop = Object.assign(new Event("drop"), {{dataTransfer: {{
        files: files?.map(([name, bytes]) => new File([Uint8Array.from(bytes)], name))}}}});
    files ? panel.dispatchEvent(drop) : panel.querySelector("button").click();
    await until(() => panel.dataset.said !== "working");
    const {{said, shown, recomputed}} = panel.dataset;
    const marks = [...document.querySelectorAll("[data-checked]")].map((a) => a.dataset.checked);
    return {{said, shown: +shown, recomputed: +recomputed, text: panel.innerText, marks}};
}}"""
ITEMS = f"""async ([number, settings]) => {{
    {WAIT}
    await until(() => document.querySelector(".vm-browser:not([hidden])"));
    document.querySelector(`a[data-number$="${{number}}"]`).click();
    (await until(() => document.querySelector(".vm-items button"))).click();
    await until(() => document.querySelector(".vm-items select"));
    return settings.map(([selector, value]) => {{
        const control = Object.assign(document.querySelector(`.vm-items ${{selector}}`), {{value}});
        control.dispatchEvent(new Event("input"));
        return document.querySelector(".vm-items").innerText;
    }});
}}"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("drafts"), random.Random(0)
    pair = [
        f"{arm},q{i},Why {i}? {HOSTILE},{int(i < wins)}"
        for arm, wins in (("a", 29), ("b", 20))
        for i in range(50)
    ]
    (folder / "table.csv").write_text("\n".join(["model,item,question,correct", *pair, ""]))
    board = [
        json.dumps({"model": f"m-{m}.1", "item": i, "correct": chance.random() < m / 6})
        for m in range(1, 6)
        for i in range(40)
    ]
    (folder / "board.jsonl").write_text("\n".join([*board, ""]))
    (folder / "other.json").write_text(json.dumps([{"item": i, "score": i / 8} for i in range(9)]))
    sources = {path.stem: path for path in folder.iterdir()}
    sources |= {
        "inspect": FIXTURES / "inspect-0.3.298/choice.eval",
        "harness": FIXTURES / "lm_eval/pair",
    }
    root = folder / "project"
    assert run(["init", str(root)]) == 0
    with chdir(root):
        for example in [*root.glob("measures/*"), *root.glob("data/*")]:
            shutil.rmtree(example)
        with open("mkdocs.yml", "a") as settings:
            settings.write("site_url: https://example.org/site/\n")
        for name, path in sources.items():
            assert run(["new", name, "--from", str(path)]) == 0
        assert run(["build"]) == 0
    return root


def named(root, name):
    return next(root.glob(f"data/*-{name}"))


def checked(tab, address, files=None):
    tab.goto(address)
    return tab.run(CHECK, files and [(name, list(data)) for name, data in files.items()])


@pytest.mark.parametrize("code", ["en", "fr"])
@pytest.mark.parametrize("name", ["table", "board", "inspect", "harness", "other"])
def test_every_number_of_a_draft_is_recomputed(root, site, tab, name, code):
    result = checked(tab, f"{site}{code}/{named(root, name).name}/")
    assert (result["said"], set(result["marks"])) == ("agrees", {"agrees"}), result["text"]
    assert result["recomputed"] == result["shown"] > 2
    assert ("prepared" in result["text"] or "préparées" in result["text"]) == (name == "other")
    assert not any(word in result["text"].lower() for word in ("verified", "vérifié", "undefined"))


@pytest.fixture
def copy(root, tmp_path):
    with serving(shutil.copytree(root / "site", tmp_path / "site")) as address:
        yield tmp_path / "site", address


@pytest.mark.parametrize(
    ("old", "new"),
    [(">58.0%<", ">98.0%<"), (">58.0%<", ">−58.0%<"), ('value="0.58"', 'value="0.98"')],
)
def test_an_edited_page_disagrees_where_it_was_edited(root, tab, copy, old, new):
    page = copy[0] / "en" / named(root, "table").name / "index.html"
    page.write_text(page.read_text().replace(old, new, 1))
    result = checked(tab, f"{copy[1]}en/{page.parent.name}/")
    assert (result["said"], result["marks"].count("disagrees")) == ("disagrees", 1)
    assert all(part in result["text"] for part in ("correct.a.rate", "% ≠ 58%", "Marks on"))
    found = """() => (document.querySelector(".vm-find").click(), document.activeElement.dataset)"""
    assert tab.run(found)["checked"] == "disagrees"


def test_edited_rows_are_refuted_by_the_command_and_another_zip_by_the_button(root, tab, copy):
    folder, name = copy[0], named(root, "other").name
    page, rows = folder / "en" / name / "index.html", folder / "reports" / name / "rows.json"
    assert run([str(page)]) == 0
    rows.write_text(rows.read_text().replace('"score":[0,', '"score":[1,'))
    assert checked(tab, f"{copy[1]}en/{name}/")["said"] == "disagrees"
    (finding,) = (f for f in api.check(page).findings if f.code == "page-edited")
    assert finding.where.endswith("rows.json")

    shutil.copy(folder / f"reports/{named(root, 'table').name}.zip", folder / f"reports/{name}.zip")
    result = checked(tab, f"{copy[1]}en/{name}/")
    assert (result["said"], "another report" in result["text"]) == ("disagrees", True)


def sealed(folder, old=b"", new=b""):
    built = Built.__new__(Built)
    built.files = {
        name: data.replace(old, new) if name.startswith("sources/") else data
        for name, data in files_under(folder).items()
    }
    return built.relist()


def test_a_dropped_zip_is_named_and_judged_as_itself(root, site, tab):
    empty = sealed(named(root, "table")).edit_manifest(lambda tree: tree.update(claims=[]))
    harness, other = named(root, "harness"), files_under(named(root, "other"))
    for files, said, words in (
        ({"a.zip": files_under(harness)}, "agrees", "a.zip is not the report of this page"),
        ({"b.zip": sealed(harness, b'"acc": 0.0', b'"acc": 1.0').files}, "disagrees", "its answer"),
        ({"c.zip": sealed(named(root, "table"), b",0\n", b",1\n").files}, "disagrees", "0.58 ≠ 1"),
        ({"d.zip": other}, "not_checked", "Numbers recomputed: 0 of"),
        ({"e.zip": empty.files}, "not_checked", "nothing to check"),
        ({"f.zip": {"report.json": b'{"format":"report.v1"}'}}, "not_checked", "no report.json"),
        ({"g.zip": other, "h.zip": other}, "not_checked", "one zip at a time"),
    ):
        zips = {name: zipped(own) for name, own in files.items()}
        result = checked(tab, f"{site}en/{named(root, 'table').name}/", zips)
        assert (result["said"], result["marks"]) == (said, []), result["text"]
        assert words in result["text"]
    assert "not a readable zip" in tab.run(CHECK, [("folder", [])])["text"]


def test_a_raised_score_is_no_success_where_the_log_has_no_config(root, site, tab):
    built = sealed(named(root, "harness"), b'"acc": 0.0', b'"acc": 1.0')
    built.files = {
        name: data.replace(b'"configs"', b'"lost"') for name, data in built.files.items()
    }
    built.relist().edit_manifest(lambda tree: tree.update(claims=[]))
    result = checked(tab, f"{site}en/{named(root, 'table').name}/", {"a.zip": zipped(built.files)})
    assert (result["said"], "not the usual rule's" in result["text"]) == ("not_checked", True)


def test_a_real_drop_of_a_folder_or_of_outcomes_that_it_cannot_replay(root, visit, tmp_path):
    forged = Built([dice_study()], [rate("wins", "won")])
    forged.edit_episode(lambda episode: episode["outcome"].update(tries=99))
    assert forged.check().verdict == "refuted"
    (tmp_path / "forged.zip").write_bytes(zipped(forged.files))

    page = visit(f"en/{named(root, 'table').name}/", charts=False)
    panel, devtools = page.locator(".vm-browser"), page.context.new_cdp_session(page)
    for path, words in (
        (named(root, "table"), f"zipped first. {named(root, 'table').name}"),
        (tmp_path / "forged.zip", "cannot be replayed here"),
    ):
        panel.scroll_into_view_if_needed()
        box = panel.bounding_box()
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            at = {"x": box["x"] + 20, "y": box["y"] + 20}
            devtools.send("Input.dispatchDragEvent", {"type": step, "data": data, **at})
        expect(panel).to_contain_text(words)
        expect(panel).to_have_attribute("data-said", "not_checked")


def test_a_card_opens_its_items_which_stay_text(root, site, tab):
    tab.goto(f"{site}en/{named(root, 'table').name}/")
    settings = [
        ("select", "all"),
        ("select", "failures"),
        ("select", "disagree"),
        ("input", "why 21"),
    ]
    every, failures, differing, sought = tab.run(ITEMS, ["difference.mean", settings])
    assert "1 to 20 of 100" in every
    assert f"Why 0? {HOSTILE}" in every
    assert ("of 51" in failures, "of 18" in differing, "1 to 2 of 2" in sought) == (True,) * 3

    tab.goto(f"{site}fr/{named(root, 'inspect').name}/")
    (log,) = tab.run(ITEMS, [".rate", [("select", "all")]])
    assert all(part in log for part in ("Question", "ANSWER", "Réponse attendue", "choice.eval"))


def test_the_libraries_come_only_with_the_button(root, visit):
    page = visit(f"en/{named(root, 'table').name}/", charts=False)
    page.wait_for_load_state("load")
    assert (
        page.evaluate(
            "performance.getEntriesByType('resource').filter((r) => /check\\//.test(r.name))"
        )
        == []
    )

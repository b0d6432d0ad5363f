"""End to end: each forgery, sealed again, is refuted with its own code and stops the build."""

import json
import shutil

import pytest

from tests.commands import verify
from tests.conftest import ROOT

MAZE, LAWS = "2026-01-02-maze", "2026-01-03-laws"
PLANS = {
    MAZE: "{lab: dragon.v1, arms: [none, SBR], seeds: {from: 0, count: 7}}",
    LAWS: "{lab: elementary.v1, arms: [solver], seeds: [184]}",
}
CLAIMS = {MAZE: "{rate: won, arm: SBR}", LAWS: "{rate: number_conserved}"}
PAGES = {
    "en": "---\ntitle: A trial\n---\n\nThe count is {{ result.k }}.\n\n## Limits\n\nSmall.\n",
    "fr": "---\ntitle: Un essai\n---\n\nLe compte : {{ result.k }}.\n\n## Limites\n\nPetit.\n",
}


def tree(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    root = tmp_path_factory.mktemp("published")
    shutil.copy(ROOT / "mkdocs.yml", root)
    for name in PLANS:
        folder = root / "measures" / name
        folder.mkdir(parents=True)
        (folder / "measure.yml").write_text(
            f"plan: {PLANS[name]}\nclaims:\n  result: {CLAIMS[name]}\n"
        )
        for language, text in PAGES.items():
            (folder / f"{language}.md").write_text(text)
        ran = verify("run", folder)
        assert ran.status == 0, ran.text
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        ran = verify("build")
    assert ran.status == 0, ran.text
    return root


@pytest.fixture
def root(published, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(published, tmp_path / "copy"))
    return tmp_path / "copy"


def assert_build_stops(root, code, place):
    before = tree(root / "site")
    ran = verify("build")
    assert ran.status == 1, ran.text
    assert any(code in line and place in line for line in ran.text.splitlines()), ran.text
    assert tree(root / "site") == before


def assert_refuted(root, name, code, place):
    assert verify("seal", root / "data" / name).status == 0
    ran = verify(root / "data" / name, "--json")
    assert (ran.status, ran.has(code, place)) == (1, True), ran.text
    assert_build_stops(root, code, place)


def edit_episodes(folder, change):
    shard = folder / "episodes" / "0000.jsonl"
    lines = [json.loads(line) for line in shard.read_text().splitlines()]
    episodes = [line["episode"] for line in lines]
    change(episodes)
    shard.write_text(
        "".join(
            json.dumps({"episode": e}, sort_keys=True, separators=(",", ":")) + "\n"
            for e in episodes
        )
    )


def other_action(episodes):
    actions = episodes[2]["actions"]
    episodes[2]["actions"] = ("S" if actions[0] == "N" else "N") + actions[1:]


@pytest.mark.parametrize(
    ("change", "code", "line"),
    [
        (
            lambda es: es[2]["outcome"].update(won=not es[2]["outcome"]["won"]),
            "replay-mismatch",
            ":3",
        ),
        (lambda es: es[2].update(seed=77), "seed-mismatch", ":3"),
        (other_action, "rerun-mismatch", ":3"),
        (lambda es: es.pop(2), "episode-missing", ""),
        (lambda es: es.append(es[2]), "episode-duplicate", ":8"),
        (lambda es: es[2].update(arm="SBR"), "episode-relabelled", ":3"),
    ],
)
def test_an_edited_episode(root, change, code, line):
    edit_episodes(root / "data" / MAZE, change)
    assert_refuted(root, MAZE, code, f"episodes/0000.jsonl{line}")


def test_a_stated_number_off_in_its_last_digit(root):
    path = root / "data" / MAZE / "report.json"
    report = json.loads(path.read_text())
    stated = report["claims"][0]["stated"]
    stated["low"] = stated["low"][:-1] + str((int(stated["low"][-1]) + 1) % 10)
    path.write_text(json.dumps(report))
    assert_refuted(root, MAZE, "stated-mismatch", "claims/result")


def test_a_false_certificate(root):
    def bend_flux(episodes):
        next(action for action in episodes[0]["actions"] if "flux" in action)["flux"][1] += 1

    edit_episodes(root / "data" / LAWS, bend_flux)
    assert_refuted(root, LAWS, "certificate-rejected", "episodes/0000.jsonl:1")


def test_the_structure_that_holds_only_on_a_ring(root, real):
    folder = root / "measures" / "2026-01-04-slean"
    shutil.copytree(real / "slean" / "lab-bb2-agent-11", folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    (folder / "measure.yml").write_text(
        "plan: {source: slean.v1, files: [hidden-worlds.json, lab-log.json, score.json]}\n"
        "claims:\n  result: {sum: proposals}\n"
    )
    for language, text in PAGES.items():
        (folder / f"{language}.md").write_text(text.replace("result.k", "result"))
    assert verify("run", folder).status == 0
    for path in (
        folder / "lab-log.json",
        next((root / "data" / folder.name).rglob("lab-log.json")),
    ):
        lab = json.loads(path.read_text())
        entry = next(
            e
            for e in lab["log"]
            if e.get("claim", {}).get("world") == "w4" and "block" in e["claim"]
        )
        entry["claim"].update(background=0, block=[1, 0, 0, 0, 0, 0, 0, 2, 2], t=1, d=8)
        path.write_text(json.dumps(lab))
    assert_refuted(root, folder.name, "certificate-rejected", "lab-log.json")


@pytest.mark.parametrize(
    ("file", "old", "new", "code"),
    [
        ("en.md", "Small.", "It won 15.2% of games.", "typed-figure"),
        ("fr.md", "Petit.", "Au plus {{ plan.seeds.last }}.", "languages-differ"),
        ("measure.yml", "count: 7", "count: 8", "stale-measure"),
        ("measure.yml", "arm: SBR", "arm: none", "stale-measure"),
    ],
)
def test_an_edited_measure(root, file, old, new, code):
    path = root / "measures" / MAZE / file
    path.write_text(path.read_text().replace(old, new))
    assert_build_stops(root, code, f"{MAZE}/{file}")

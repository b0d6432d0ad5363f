"""Seeds from a beacon: a real round of quicknet, and a chain of our own, on a relay of our own."""

import datetime
import html
import json
import re
import shutil
from hashlib import sha256

import pytest
from py_arkworks_bls12381 import GT, G1Point, G2Point

from tests.commands import verify
from tests.protocol import beacons
from tests.protocol.beacons import AFTER, BEFORE, FIRST_SEED, QUICKNET, ROUND, SIGNATURE, TIME
from tests.protocol.sites import ID, PLAIN, STAGED, ok, refused
from verify.checker.bls import is_signature
from verify.core.protocol import beacon
from verify.runner import run_plan
from verify.system import clock, http

REGISTRATION, FILE = "protocol/registration.json", "attestations/beacon.json"
SECOND = "2026-01-03-again"
GATED = STAGED.replace("from: 50", "from: 16") + f"  beacon: {ROUND}\n"
COUNT = "claims: {n: {count: rows}}\n"
TWO = """\
studies:
  fresh: {lab: dragon.v1, arms: {old: none, new: SBR}, seeds: {from: 0, count: 6}}
  usual: {lab: dragon.v1, arms: [SBR], seeds: {from: 70, count: 2}}
claims:
  gain: {sign_flip: won, study: fresh, arms: [new, old]}
"""


def measure(when=ROUND, plan=PLAIN):
    return f"{plan}protocol:\n  question: Why\n  beacon: {when}\n"


@pytest.fixture(autouse=True)
def world(monkeypatch, tmp_path):
    world = beacons.World()
    world.roots = tmp_path / "roots.pem"
    world.roots.write_bytes(world.authority.pem)
    monkeypatch.setattr(clock, "now", lambda: world.now)
    with beacons.served(world) as world.address:
        monkeypatch.setenv("VERIFY_BEACON_URL", world.address)
        yield world


@pytest.fixture
def drawn(site, world):
    def run(text, *options, name=ID):
        world.now = BEFORE
        ok("register", site.write(text, name), *options)
        world.now = AFTER
        return ok("run", name)

    return run


def stored(site, file="report.json", name=ID):
    return json.loads((site.data(name) / file).read_text())


def seeds(site, name=ID):
    studies = stored(site, name=name)["plan"]["studies"]
    return {s["name"]: [(span["from"], span["count"]) for span in s["seeds"]] for s in studies}


def said(site, *options, name=ID):
    return ok(site.data(name), "--json", *options).report["protocol"]["beacon"]


def stamp(site, world, time, name=ID):
    digest = sha256((site.data(name) / REGISTRATION).read_bytes()).digest()
    token = world.authority.token(digest, time)
    (site.data(name) / "attestations" / "registration.tsr").write_bytes(token)


def test_the_real_round_gives_the_seeds_and_is_checked_offline(site, world, drawn):
    drawn(measure("1 hour"), "--authority", world.address)
    assert world.asked == [f"/{QUICKNET}/public/{ROUND}"]
    assert seeds(site) == {"main": [(FIRST_SEED, 8)]}
    assert said(site, "--authorities", world.roots) == {
        "chain": QUICKNET, "quicknet": True, "round": ROUND, "time": "2023-09-15T11:00:03Z",
        "signature": SIGNATURE, "first_seed": FIRST_SEED, "studies": ["main"],
        "dated": "token_before", "unpicked": True,
    }  # fmt: skip
    assert "Nobody could pick" in ok(site.data(), "--authorities", world.roots).out
    assert "before the round is the author's word" in ok(site.data()).out
    assert not said(site)["unpicked"]

    for early, dated in ((60, "token_before"), (59, "token_late"), (-1, "token_late")):
        stamp(site, world, TIME - datetime.timedelta(seconds=early))
        facts = said(site, "--authorities", world.roots)
        assert (facts["dated"], facts["unpicked"]) == (dated, early == 60)
    assert "time-stamp is too late" in ok(site.data(), "--authorities", world.roots).out

    shutil.rmtree(site.data() / "attestations")
    refused("file-missing", "its signature is absent", site.data())
    ok("run", ID)
    assert len(world.asked) == 1
    site.forge(lambda tree: tree.update(date="2023-09-16"))
    site.forge(lambda tree: tree.update(date="2023-09-16"), REGISTRATION)
    assert "registered after the round" in ok(site.data()).out


def test_seeds_that_are_not_the_beacons_are_refuted(site, world, drawn):
    drawn(measure(), "--authority", world.address)
    honest = site.data()
    for wrong in (
        f"{{from: {FIRST_SEED + 1}, count: 8}}",
        f"{{from: {FIRST_SEED}, count: 7}}",
        f"[{{from: {FIRST_SEED}, count: 3}}, {{from: {FIRST_SEED + 4}, count: 5}}]",
    ):
        shutil.rmtree(site.data(SECOND), ignore_errors=True)
        ok("run", site.write(PLAIN.replace("{from: 0, count: 8}", wrong), SECOND))
        for folder in ("protocol", "attestations"):
            shutil.copytree(honest / folder, site.data(SECOND) / folder)
        ok("seal", site.data(SECOND))
        ran = verify(site.data(SECOND), "--json", "--authorities", world.roots)
        ((code, message),) = ((f["code"], f["message"]) for f in ran.report["findings"])
        assert (ran.status, code, ran.report["protocol"]["beacon"]) == (1, "wrong-seeds", None)
        assert f"gives it 8 seeds from {FIRST_SEED}" in message

    def without_beacon(tree):
        del tree["beacon"]
        tree["format"] = "registration.v2"

    site.forge(without_beacon, REGISTRATION)
    refused("bad-timestamp", "something other", honest)
    refused("plan-changed", "in: seeds", honest)
    shutil.rmtree(honest / "protocol")
    (honest / "attestations" / "registration.tsr").unlink()
    ok("seal", honest)
    assert "[beacon-unused]" in ok(honest).out
    assert "beacon" not in ok(honest, "--json").report["protocol"]


@pytest.mark.parametrize("studies", [["main", "main"], ["other"]])
def test_a_registered_beacon_lists_lab_studies_once(site, drawn, studies):
    drawn(measure())
    site.forge(lambda tree: tree["beacon"].update(studies=studies), REGISTRATION)
    assert "List each study once" in verify(site.data()).out


def test_one_string_of_bytes_signs_a_round():
    key, message = bytes.fromhex(beacon.QUICKNET.public_key), sha256(ROUND.to_bytes(8)).digest()
    real, outside = bytes.fromhex(SIGNATURE), bytes.fromhex(beacons.outside_subgroup())
    assert beacon.chain_hash(beacon.QUICKNET) == QUICKNET
    assert is_signature(key, message, real)
    points = G1Point.from_compressed_bytes_unchecked(outside), -G1Point.from_compressed_bytes(real)
    assert GT.pairing_check(list(points), [G2Point()] * 2)  # so the pairing alone would accept it
    flagged = [bytes([real[0] ^ flag]) + real[1:] for flag in (0x80, 0x40, 0x20)]
    for wrong in (outside, *flagged, b"\xc0" + bytes(47), bytes(48), b"\x9f" + b"\xff" * 47):
        assert not is_signature(key, message, wrong), wrong.hex()
    assert not is_signature(b"\xc0" + bytes(95), message, b"\xc0" + bytes(47))
    assert not is_signature(b"\xa0" + bytes(94) + b"\2", message, real)


def test_another_chain_shows_nothing_whatever_dates_it(site, world, drawn):
    text = measure(f"{{when: 2 h, chain: {world.own.hash}, studies: fresh}}", TWO)
    site.write(text)
    for change, reason in (
        ({"genesis_time": 1792803367}, "has another hash"),
        ({"schemeID": "pedersen-bls-chained"}, "signs by 'pedersen-bls-chained'"),
        ({"public_key": "00"}, "no chain's description"),
    ):
        world.reply = 200, world.own.info | change
        refused("no-beacon", reason, "register", ID, status=3)
    world.reply = None
    ok("register", ID, "--authority", world.address)
    world.now += datetime.timedelta(hours=2)
    ok("run", ID)
    first = int(sha256(bytes.fromhex(world.own.sign(ROUND + 1200))).hexdigest()[:12], 16)
    assert seeds(site) == {"fresh": [(first, 6)], "usual": [(70, 2)]}
    out = ok(site.data(), "--authorities", world.roots).out
    assert "not drand's quicknet" in out
    assert "The author chose the seeds of usual." in out
    assert "Nobody could" not in out
    facts = said(site, "--authorities", world.roots)
    assert (facts["dated"], facts["quicknet"], facts["unpicked"]) == ("token_before", False, False)

    drawn(measure(f"{{when: {ROUND}, studies: fresh}}", TWO), name=SECOND)
    changed = ok("diff", site.data(), site.data(SECOND)).out
    assert f"protocol.beacon.round  {ROUND + 1200} -> {ROUND}" in changed


@pytest.mark.parametrize(
    ("when", "round"),
    [("in 2 seconds", 1), ("3s", 1), ("4 s", 2), ("1 day", 28800), ("2023-09-15 10:00:09 UTC", 2),
     ("2023-09-15T12:00:10+02:00", 3), (ROUND - 1199, 1)],
)  # fmt: skip
def test_a_round_is_the_first_at_or_after_a_time(site, world, when, round):
    first = ok("register", site.write(measure(when))).out
    assert f"round {ROUND - 1200 + round}, at 2023-09-1" in first
    world.now = AFTER
    assert ok("register", ID).out.splitlines()[1] == first.splitlines()[1]
    assert world.asked == []


@pytest.mark.parametrize(
    ("text", "code", "reason", "status"),
    [
        (measure(ROUND - 1200), "late-registration", "so its seeds are known", 1),
        (measure("0001-01-01T00:00+05:00"), "late-registration", "Round 1 came out", 1),
        (measure(2**53 - 1), "invalid-plan", "over a year away", 2),
        (measure("999999 days"), "invalid-plan", "over a year away", 2),
        (measure("2030-01-01 09:00"), "invalid-measure", "a time with its zone", 2),
        (measure("2 months"), "invalid-measure", "names no round", 2),
        (measure("{when: 1h, chain: mine}"), "invalid-measure", "chain's hash", 2),
        (measure("{when: 1h, studies: mian}"), "invalid-measure", "Did you mean 'main'", 2),
        (measure("1h", TWO), "wrong-seeds", "Count from 6, not from 70", 1),
        (measure("1h", "plan: {table: t.csv}\n" + COUNT),
         "invalid-measure", "a lab's study", 2),
        (measure("1h", "plan: {lab: elementary, arms: [solver], seeds: 0}\n" + COUNT),
         "invalid-plan", "such as a beacon gives", 2),
    ],
)  # fmt: skip
def test_what_cannot_be_registered(site, text, code, reason, status):
    refused(code, reason, "register", site.write(text), status=status)
    assert not site.ledger.exists()


def test_a_token_too_late_for_the_round_is_not_kept(site, world):
    site.write(measure("30 s"))
    refused("late-registration", "60 seconds earlier", "register", ID, "--authority", world.address)
    assert not list(site.root.glob("measures/*/registration.*"))


def test_a_run_that_gets_no_round_loses_nothing(site, world, monkeypatch):
    refused("invalid-plan", "`verify register` first", "run", site.write(measure()), status=2)
    ok("register", ID)
    refused("no-beacon", "not out until 2023-09-15 11:00:03 UTC, in 1:00", "run", ID, status=3)
    world.now = AFTER
    for text, reason in (
        (measure(ROUND + 1), f"The registered beacon is round {ROUND}"),
        (PLAIN + "protocol: {question: Why}\n", "Put it back"),
        (measure().replace("count: 8", "count: 9"), "in: seeds"),
    ):
        refused("plan-changed", reason, "run", site.write(text))
        refused("would-overwrite", "A different design", "register", ID, status=2)
    assert world.asked == []

    site.write(measure())
    before = sorted(site.root.rglob("*"))
    for reply, reason in (
        ((425, ""), f"does not have round {ROUND} yet"),
        ((302, ""), "answers 302"),
        ((200, b"\xff<html>"), "no round of a beacon"),
        ((200, {"round": ROUND, "signature": "00"}), "no round of a beacon"),
        ((200, {"round": 5, "signature": SIGNATURE}), "This is round 5"),
        ((200, {"round": ROUND, "signature": world.own.sign(ROUND)}), "not the registered chain's"),
        ((200, b" " * 70_000), "gave nothing (over"),
    ):
        world.reply = reply
        refused("no-beacon", reason, "run", ID, status=3)
    with beacons.served(world) as closed:
        pass
    for address, reason in ((closed, "gave nothing"), ("relay", "must start with https")):
        monkeypatch.setenv("VERIFY_BEACON_URL", address)
        refused("no-beacon", reason, "run", ID, status=3)
    assert sorted(site.root.rglob("*")) == before

    by_hand = site.root / "measures" / ID / "beacon.json"
    by_hand.write_text("{}")
    refused("not-readable", "Remove this file", "run", ID, status=2)
    by_hand.write_text(json.dumps({"round": ROUND, "randomness": "", "signature": SIGNATURE}))
    ok("run", ID)
    assert stored(site, FILE) == {"round": ROUND, "signature": SIGNATURE}


def test_the_usual_relay_is_drands(site, world, monkeypatch):
    def unsent(address, *_):
        raise ConnectionError("unsent")

    ok("register", site.write(measure()))
    world.now = AFTER
    monkeypatch.setattr(http, "request", unsent)
    monkeypatch.delenv("VERIFY_BEACON_URL")
    refused("no-beacon", f"https://api.drand.sh/{QUICKNET}/public/{ROUND}", "run", ID, status=3)


def test_a_run_cut_short_goes_on_without_the_relay(site, world, monkeypatch):
    def cut(*_):
        raise OSError(28, "No space left on device")

    ok("register", site.write(measure()))
    world.now = AFTER
    with monkeypatch.context() as patch:
        patch.setattr(run_plan, "swap_in", cut)
        assert "No space left" in verify("run", ID).text
    world.reply = 500, ""
    ok("run", ID)
    assert (seeds(site), len(world.asked)) == ({"main": [(FIRST_SEED, 8)]}, 1)


def test_stages_and_studies_take_their_positions(site, drawn):
    drawn(GATED)
    assert seeds(site) == {
        "selection": [(FIRST_SEED, 6), (FIRST_SEED + 6, 10)],
        "transfer": [(FIRST_SEED + 16, 6)],
    }
    stopped = GATED.replace("look.mean > 0", "look.mean > 1")
    assert "[gate-closed]" in drawn(stopped, name=SECOND).out
    assert seeds(site, SECOND) == {"selection": [(FIRST_SEED, 6)]}
    ok("record", SECOND)
    late = stopped.replace("from: 16", "from: 0").replace(
        str(ROUND), "{when: 1h, studies: transfer}"
    )
    assert "stopped before any study used" in drawn(late, name="2026-01-04-unused").out


def test_restating_correcting_citing_and_adopting_keep_the_round(site, world, drawn, tmp_path):
    drawn(measure(), "--authority", world.address)
    more = PLAIN + "  bumps: {sum: bumps}\n"
    ok("restate", site.write(measure(plan=more)))
    refused(
        "stale-measure", "in: seeds", "record", site.write(measure(plan=more.replace("8", "7")))
    )
    refused("plan-changed", "Put it back", "record", site.write(measure(5, more)))
    identity = ok("record", site.write(measure(plan=more))).out.split()[2]

    correction = f"{more}protocol: {{corrects: '{identity}', reason: Slip}}\n"
    for command in ("restate", "run"):
        shutil.rmtree(site.data(SECOND), ignore_errors=True)
        ok(command, site.write(correction, SECOND))
        assert said(site, "--authorities", world.roots, name=SECOND)["unpicked"]
    assert len(world.asked) == 1

    citing = f"{PLAIN}  theirs: {{cite: '{identity}', number: wins.new.rate}}\n"
    assert "seeds of" not in ok("run", site.write(citing, "2026-01-05-cites")).out

    shutil.move(site.data(), tmp_path / "report")
    for folder in ("measures", "data"):
        shutil.rmtree(site.root / folder)
    site.ledger.unlink()
    ok("new", "taken", "--from", tmp_path / "report")
    assert f"round {ROUND}" in ok("run", "taken").out
    assert len(world.asked) == 1


def test_a_page_says_what_its_dates_show_and_is_held_to_it(site, world, drawn, monkeypatch):
    names = {kind: f"2026-01-02-{kind}" for kind in ("token", "late", "early", "tardy", "own")}
    (site.root / "trust").mkdir()
    shutil.copy(world.roots, site.root / "trust" / "authorities.pem")
    for kind, time in (("early", BEFORE), ("tardy", AFTER)):
        ok("register", site.write(measure(), names[kind]))
        monkeypatch.setenv("GIT_COMMITTER_DATE", time.isoformat())
        site.commit()
    ok("register", site.write(measure(), "2026-01-02-pending"))
    drawn(measure(), "--authority", world.address, name=names["token"])
    drawn(measure(f"{{when: 1h, chain: {world.own.hash}}}"), name=names["own"])
    drawn(measure(), name=names["late"])
    stamp(site, world, AFTER, names["late"])
    drawn(measure("{when: 1h, studies: fresh}", TWO))
    for kind in ("early", "tardy"):
        ok("run", names[kind])
    ok("run", site.write(PLAIN, "2026-01-02-plain"))
    (site.root / "mkdocs.yml").write_text("site_name: Trials\nplugins: [verified-measures]\n")
    for page in site.root.glob("measures/*/en.md"):
        page.with_name("fr.md").write_text(page.read_text().replace("Limits", "Limites"))
    ok("build")

    def path(kind, language="en"):
        return site.root / "site" / language / f"2026-01-02-{kind}" / "index.html"

    assert f"are to come from round <code>{ROUND}</code>" in path("pending").read_text()
    assert 'data-markup="2"' in path("plain").read_text()
    for kind, language, basis, words, notice in (
        ("token", "en", "token_before", "Nobody could pick", "the site ascribes to 'CN=root'"),
        ("token", "fr", "token_before", "Personne n’a pu choisir", "the site ascribes"),
        ("late", "en", "token_late", "too late to place it", "the site ascribes"),
        ("early", "en", "git_before", "which its authors control", "is the site's word"),
        ("tardy", "fr", "git_late", "trop tard pour le situer", "is the site's word"),
        ("trial", "en", "word_before", "chose the seeds of <code>usual", "the author's word"),
        ("own", "fr", "untrusted", "Elle ne montre rien", "not drand's quicknet"),
    ):
        text = path(kind, language).read_text()
        assert f'data-beacon="{basis}"' in html.unescape(text)
        assert words in text
        assert notice in ok(path(kind, language)).out
    assert "ascribes" not in ok(path("token"), "--authorities", world.roots).out

    block = r"(?s)<p data-beacon.*</p>(?=\s*<h2 id=\"episode)"
    proud = re.search(block, path("token").read_text())[0]
    for kind, old, new, reason in (
        *((kind, block, proud, "Of the beacon") for kind in ("late", "trial", "own")),
        ("plain", '(?=<h2 id="episode)', proud, "its report has none"),
        ("own", block, "", "does not say where the seeds"),
        ("own", 'data-markup="3"', 'data-markup="2"', "does not say where the seeds"),
        ("own", "<p data-beacon", "<p hidden data-beacon", "not laid out"),
        ("token", "<p[^>]*>A beacon does not.*?</p>", "", "Of the beacon"),
        ("early", 'datetime="2023-09-15T10[^"]*', 'datetime="soon', "is no time"),
    ):
        edited, count = re.subn(old, new, path(kind).read_text())
        assert count
        path(kind).with_name("edited.html").write_text(edited)
        refused("page-edited", reason, path(kind).with_name("edited.html"))

import re

import pytest

from tests.protocol.sites import ID, ok, refused
from verify.core.protocol.syntax import Registration
from verify.runner import register

REGISTRATION = "protocol/registration.json"
# The new arm wins enough to pass any threshold here on the first stage alone.
STUDIES = """\
studies:
  main:
    lab: dragon.v1
    arms: {old: none, new: SBR}
    seeds: [{from: 0, count: 16}, {from: 16, count: 2, stage: 2}]
  more: {lab: dragon.v1, arms: {old: none, new: SBR}, seeds: {from: 50, count: 2}}
"""
ARMS = "study: main, arms: [new, old]"
CLAIMS = {
    "gain": f"{{sign_flip: won, {ARMS}}}",
    "harm": f"{{sign_flip: died, {ARMS}}}",
    "look": f"{{sign_flip: won, {ARMS}, where: {{stage: 1}}}}",
    "against": f"{{sign_flip: won, {ARMS}, alternative: less, where: {{stage: 1}}}}",
    "again": "{sign_flip: won, study: more, arms: [new, old]}",
    "board": "{rank: won, study: main}",
    "early": "{rank: won, study: main, where: {stage: 1}, alpha: 0.01}",
    "wins": "{rate: won, study: main, arm: new, where: {stage: 1}}",
    "bumps": "{mean: bumps, study: main, arm: new, where: {stage: 1}}",
}
APART = "a: {holm: [gain]}; b: {holm: [harm]}"
BOTH = "f: {holm: [gain, harm]}"
LOOKS = "f: {holm: [look, gain]}"
SPLIT = "a: {holm: [look], alpha: 0.01}; b: {holm: [gain], alpha: 0.04}"


def design(own="", go_on="", confirm=""):
    """`gain`, some claims, and those of CLAIMS that they or the gates name."""
    named = {"gain", *re.findall(r"\w+", f"{own} {go_on} {confirm}")}
    lines = [f"{name}: {claim}" for name, claim in CLAIMS.items() if name in named]
    claims = "".join(f"  {line}\n" for line in (*lines, *filter(None, own.split("; "))))
    gates = [f"{{study: main, stage: 2, when: '{go_on}'}}"] * bool(go_on)
    gates += [f"{{study: more, when: '{confirm}'}}"] * bool(confirm)
    listed = f", gates: [{', '.join(gates)}]" if gates else ""
    return f"{STUDIES}claims:\n{claims}protocol: {{question: Why{listed}}}\n"


def marked(site, text, name=ID, **page):
    ok("register", site.write(text, name, **page))
    return set(ok("run", name, "--json").report["protocol"]["uncorrected"])


@pytest.fixture
def first_version(monkeypatch):
    monkeypatch.setattr(register, "RegistrationV2", Registration)


OVERSPENT = ("alpha-not-split", "over 0.05 together")
UNCORRECTED = ("uncorrected-test", "not corrected")
ON_SUCCESS = ("alpha-not-split", "may stop on success")
# Each was a valid registration.v1. The last item is what its report must now mark.
ESCAPES = {
    "two families": (design(APART), OVERSPENT, {"a.gain.p", "a.gain.rejected", "gain.p"}),
    "a second chance": (
        design("a: {holm: [gain]}; b: {holm: [again]}", confirm="not a.gain.rejected"),
        OVERSPENT,
        {"a.gain.rejected"},
    ),
    "a gate that need not reject": (
        design("a: {holm: [gain]}; b: {holm: [again]}", confirm="a.gain.rejected or gain.n > 0"),
        OVERSPENT,
        {"b.again.rejected"},
    ),
    "an interval in a decision": (
        design("d: {decision: {s: gain.p <= 0.05 or harm.low > 0}}"),
        (*OVERSPENT[:1], "harm.low 0.025"),
        {"d.promoted", "gain.p"},
    ),
    "an interval behind a value": (
        design("v: {value: wins.low - 0.1}; d: {holds: 0 < v}"),
        OVERSPENT,
        {"d", "v"},
    ),
    "an interval in a gate": (design(confirm="wins.low < 0.1"), OVERSPENT, {"gain.p"}),
    "a raw p": (design(BOTH + "; d: {decision: {s: gain.p <= 0.05}}"), UNCORRECTED, {"d.s"}),
    "a raw p behind a value": (
        design(BOTH + "; v: {value: 'min(f.gain.raw, 1)'}; d: {decision: {s: v <= 0.01}}"),
        UNCORRECTED,
        {"v", "d.promoted"},
    ),
    "two looks at the full alpha": (
        design("a: {holm: [look]}; b: {holm: [gain]}", "not a.look.rejected"),
        OVERSPENT,
        {"a.look.rejected", "b.gain.rejected"},
    ),
    "a threshold over its share": (design(LOOKS, "look.p > 0.05"), ON_SUCCESS, {"f.gain.rejected"}),
    "a large mean": (design(go_on="look.mean < 0.1"), ON_SUCCESS, {"gain.p"}),
    "a large mean, negated": (design(go_on="not 0.1 <= look.mean"), ON_SUCCESS, {"gain.p"}),
    "a large mean, disguised": (design(go_on="-look.mean > 0"), ON_SUCCESS, {"gain.p"}),
    "the opposite test": (design(go_on="against.mean < 0"), ON_SUCCESS, {"gain.p"}),
    "a high rate": (design(go_on="wins.rate < 0.1"), ON_SUCCESS, {"gain.p"}),
}


@pytest.mark.parametrize(("text", "refusal", "numbers"), ESCAPES.values(), ids=ESCAPES)
def test_an_escape_is_refused_now_and_marked_where_it_was_registered(
    site, monkeypatch, text, refusal, numbers
):
    refused(*refusal, "register", site.write(text))
    with monkeypatch.context() as patched:
        patched.setattr(register, "RegistrationV2", Registration)
        assert marked(site, text) >= numbers
    site.forge(lambda tree: tree.update(format="registration.v2"), REGISTRATION)
    refused(*refusal, site.data())


RAW = {"gain.p", "harm.p", "f.gain.raw", "f.harm.raw"}
SOUND = {
    "one test": (design("d: {decision: {s: gain.p <= 0.05}}"), set()),
    "one estimate": (design("v: {value: gain.high - gain.low}"), set()),
    "an estimate beside it": (design("d: {holds: harm.mean < 1}"), {"harm.p"}),
    "one family": (design(BOTH + "; d: {decision: {s: f.gain.p <= 0.05}}"), RAW),
    "Bonferroni's threshold": (design(BOTH + "; d: {decision: {s: gain.p <= 0.025}}"), RAW),
    "a copied p": (design(BOTH + "; v: {value: gain.p}"), RAW | {"v"}),
    "a confirmation": (
        design("a: {holm: [gain]}; b: {holm: [again]}", confirm="gain.n > 0 and gain.p <= 0.05"),
        set(),
    ),
    "an interval with its share": (
        design("a: {holm: [gain], alpha: 0.025}; d: {decision: {s: wins.low > 0}}"),
        {"gain.p", "a.gain.p", "a.gain.raw"},
    ),
    "futility": (design(go_on="look.low > -1 and look.wins > look.losses"), {"look.p"}),
    "futility by p": (design(go_on="look.p < 0.5 and look.n > 1"), {"look.p"}),
    "a stop for another cause": (design(go_on="bumps.mean < 1000"), set()),
    "a stop for another cause, at a good moment": (design(go_on="bumps.mean < 0"), {"gain.p"}),
    "equal looks": (
        design(LOOKS + "; d: {decision: {s: f.gain.rejected}}", "look.p > 0.025"),
        {"look.p", "gain.p", "f.look.raw", "f.gain.raw"},
    ),
    "unequal looks": (
        design(
            SPLIT + "; d: {decision: {s: a.look.rejected or gain.p <= 0.04}}", "not a.look.rejected"
        ),
        {"look.p", "gain.p", "a.look.raw", "a.look.p", "b.gain.raw", "b.gain.p"},
    ),
}


@pytest.mark.parametrize(("text", "numbers"), SOUND.values(), ids=SOUND)
def test_a_sound_design_is_registered_and_only_its_raw_p_values_are_marked(site, text, numbers):
    assert marked(site, text) == numbers
    assert '"registration.v2"' in (site.data() / REGISTRATION).read_text()


def test_a_test_for_each_group_has_no_threshold_but_holm(site):
    grouped = f"each: {{sign_flip: won, {ARMS}, by: stage}}; f: {{holm: [gain, each]}}"
    text = design(grouped + "; d: {decision: {s: gain.p <= 0.0001}}")
    refused(*UNCORRECTED, "register", site.write(text))


def ranked(text):
    """The design without `gain`."""
    return re.sub(r"  gain: .*\n", "", text)


def test_a_ranking_is_a_family_that_spends_its_alpha(site):
    alone = ranked(design("d: {decision: {s: board.new.rank_high == 1}}"))
    assert marked(site, alone) == set()
    both = design("f: {holm: [gain], alpha: 0.04}; d: {holds: board.new.rank == 1}")
    refused("alpha-not-split", "board 0.05", "register", site.write(both, "2026-01-03-both"))
    split = design("f: {holm: [gain], alpha: 0.04}; d: {holds: early.new.rank <= board.1.new.rank}")
    split = marked(site, split.replace("main}", "main, by: stage}"), "2026-01-03-both")
    assert {"board.1.new.rank_low", "board.2.old.rank_high"} < split
    assert not any(name.startswith("early") or name.endswith(".rank") for name in split)


def test_a_ranking_gives_no_further_chance_of_success(site):
    grouped = "r: {rank: won, study: main, by: stage}; d: {decision: {s: r.1.new.rank_high == 1}}"
    refused(*UNCORRECTED, "register", site.write(ranked(design(grouped))))
    peeking = ranked(design("r: {rank: won, study: main, alpha: 0.01}", "early.new.rank > 1"))
    refused(*ON_SUCCESS, "register", site.write(peeking))
    stopped = ranked(design("r: {rank: won, study: main}", "bumps.mean < 0"))
    assert "r.new.rank_high" in marked(site, stopped)


def test_a_first_version_is_registered_again_unchanged(site, monkeypatch, first_version):
    said = ok("register", site.write(design(APART))).out
    monkeypatch.undo()
    monkeypatch.chdir(site.root)
    assert ok("register", ID).out == said


def test_a_cited_test_is_as_corrected_as_it_was_at_home(site):
    def citing(name, **numbers):
        sha256 = ok(site.data(name), "--json").report["sha256"]
        return "; ".join(f"{k}: {{cite: '{sha256}', number: {v}}}" for k, v in numbers.items())

    marked(site, design(BOTH))
    cites = citing(ID, t="gain", sound="f.gain.p") + "; m: {value: t.mean}; h: {holm: [t]}"
    found = marked(site, design(cites), "2026-01-03-registered")
    assert found == {"t.p", "h.t.raw", "h.t.p", "h.t.rejected"}

    free = design(citing(ID, t="gain.p") + "; v: {value: gain.p}; m: {value: gain.mean}")
    ok("run", name := site.write(free, "2026-01-04-free"))
    assert not ok(site.data(name), "--json").report["protocol"]["uncorrected"]
    cites = citing(name, t="t", u="gain.p", v="v", m="m")
    assert marked(site, design(cites), "2026-01-05-last") == {"t", "u", "v"}


def test_the_page_marks_an_uncorrected_p_and_says_why(site):
    marked(site, design(BOTH), prose="{{ gain.p | p }}, {{ f.gain.p | p }}, {{ gain.mean }}.")
    page = site.page()
    assert re.findall(r'data-number="([\w.]+)" data-exploratory', page) == ["gain.p"]
    assert "not corrected for the other tests" in page
    assert "Not corrected" in (site.root / "site/en" / ID / "numbers/index.html").read_text()
    assert "not corrected for the other tests: f.gain.raw" in ok(site.data()).out
    path = site.root / "site/en" / ID / "index.html"
    path.write_text(page.replace(" data-exploratory", ""))
    refused("page-edited", "lost the mark", path)

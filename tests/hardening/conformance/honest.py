"""Honest reports of every kind. Expected levels come from the docs, and values by hand."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.conftest import ROOT
from tests.hardening.conformance.suite import add, report
from tests.hardening.forge import REMOVE, Report, digest, dump
from tests.sources import test_slean, test_slean_v2
from verify import api
from verify.checker.registry import REGISTRY

FIXTURES = ROOT / "tests" / "sources" / "evaluations" / "fixtures"
# The differences in x are those of docs/spec/statistics.md: 0.1, 0.2, -0.3, 0.4 and -0.4.
TABLE = """\
arm,unit,won,x
a,u1,1,0.2
a,u2,1,0.5
a,u3,1,0.2
a,u4,0,0.6
a,u5,1,0.2
b,u1,0,0.1
b,u2,1,0.3
b,u3,0,0.5
b,u4,0,0.2
b,u5,0,0.6
"""
WINS = "wins: {rate: won, by: arm}"
SPREAD = "spread: {mean.v1: x, arm: a}"
LIFT = "lift: {sign_flip.v1: x, arms: [a, b]}"
APART = "apart: {permutation: won, arms: [a, b], unit: row}"
OPERATORS = {
    "count": (
        ["n: {count: rows}", "units: {count: unit, where: x > 0.4}"],
        {"n": "10", "units": "4"},
    ),
    "sum": (["total: {sum: x * won, by: arm}"], {"total.a": "11/10", "total.b": "3/10"}),
    "rate": (
        ["wins: {rate: won, by: arm, stated: {a: {low: 0.3755, high: 0.9638}}}"],
        {"wins.a.rate": "4/5", "wins.b.k": "1", "wins.b.n": "5"},
    ),
    "mean": (
        ["spread: {mean.v1: x, arm: a, stated: {sd: 0.19494, low: 0.098, high: 0.582}}"],
        {"spread.mean": "17/50", "spread.median": "1/5", "spread.max": "3/5"},
    ),
    "bootstrap": (
        ["middle: {bootstrap.v1: x, statistic: iqm, strata: arm, unit: row}"],
        {"middle.value": "19/60", "middle.n": "10", "middle.draws": "9999"},
    ),
    "sign_flip": ([LIFT], {"lift.p": "9/16", "lift.wins": "3", "lift.mean": "0"}),
    "sign_flip_null": (
        ["chance: {sign_flip_null: x, arms: [a, b], bins: 2}"],
        {"chance.1.low": "-7/25", "chance.1.share": "1/2"},
    ),
    "permutation": ([APART], {"apart.p": "13/126", "apart.difference": "3/5"}),
    "holm": (
        [LIFT, APART, "family: {holm: [lift.p, apart.p]}"],
        {"family.apart.p": "13/63", "family.lift.p": "9/16", "family.apart.rejected": "0"},
    ),
    "pairs_needed": (
        [SPREAD, "pairs: {pairs_needed: {sd: spread.sd, gain: 0.1}}"],
        {"pairs": "24"},
    ),
    "power": (
        [
            SPREAD,
            "odds: {power: {sd: spread.sd, gain: 0.2, stages: [3, 3]}, stated: {normal: 0.81}}",
        ],
        {"odds.draws": "20000"},
    ),
    "value": (
        [WINS, 'v: {value: "if(wins.a.k in [4, 5], sqrt(wins.a.k) / 3 - abs(-1), max(1, 2))"}'],
        {"v": "-1/3"},
    ),
    "holds": ([WINS, "words: {holds: wins.a.rate >= 0.8 and not wins.b.k > 1}"], {"words": "1"}),
    "decision": (
        [LIFT, "rule: {decision: {ahead: lift.wins > 2, sure: lift.p < 0.05, big: lift.mean > 1}}"],
        {"rule.ahead": "1", "rule.sure": "0", "rule.promoted": "0"},
    ),
}
GATED = """\
plan:
  lab: dragon.v1
  arms: [SBR, random]
  options: {budget: 12}
  seeds: [{from: 1, count: 2}, {from: 3, count: 1, stage: 2}]
claims:
  first: {count: rows, where: {stage: 1}}
  played: {sum: actions}
  guess: {prediction: first == 4, forecast: 0.9, rule: brier}
protocol:
  question: Does the second stage run?
  gates: [{study: main, stage: 2, when: first CONDITION}]
"""
SPLIT = """\
plan: {lab: dragon.v1, arms: [SBR, none], options: {budget: 12}, seeds: {from: 0, count: 2}}
claims:
  gain: {sign_flip: won, arms: [SBR, none]}
  harm: {sign_flip: bumps, arms: [SBR, none]}
  first: {holm: [gain], alpha: 0.01}
  second: {holm: [harm], alpha: 0.04}
protocol: {question: Does it differ}
"""
SECRET = dump("secret.json", {"salt": "5a" * 32, "seeds": [7, str(2**63)], "options": {}})
SEALED = f"""\
plan:
  lab: dragon.v1
  arms: [SBR]
  options: {{budget: 12}}
  seeds: {{from: 0, count: 2}}
  sealed: {{commitment: "{digest(SECRET)}", scores: [won, bumps]}}
claims: {{wins: {{rate: won}}, bumps: {{sum: bumps}}}}
"""


def _read(folder):
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    made = Report({name.as_posix(): (folder / name).read_bytes() for name in names})
    # The machine that made a case is no part of it.
    return made.put("SHA256SUMS", REMOVE).edit("provenance", {"written-for": "conformance"})


@contextmanager
def _scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def ran(
    measure, table=TABLE, parent=None, registered=False, secret=None, revealed=False, meanwhile=None
):
    with _scratch() as root:
        folder, out = (root / part / "2026-01-02-case" for part in ("measures", "data"))
        Report({"measure.yml": measure.encode(), "t.csv": table.encode()}).write(folder)
        if parent:
            parent.write(root / "data" / "2026-01-01-earlier")
        if registered:
            api.register(folder)
        if meanwhile:
            meanwhile()
        held = (Report({"secret.json": secret}).write(root / "secret"),) if secret else ()
        api.run(folder, checker=api.Checker(secrets=held))
        if revealed:
            api.reveal(out, secrets=held)
        return _read(out)


def on_table(claims, options="", more="", **settings):
    lines = "".join(f"  {claim}\n" for claim in claims)
    return ran(f"plan: {{table.v1: t.csv{options}}}\nclaims:\n{lines}{more}", **settings)


def imported(fill):
    with _scratch() as root:
        fill(root / "theirs")
        api.import_files(root / "theirs", out=root / "out")
        return _read(root / "out")


def by_a_stranger(made, agent="command.v1", **options):
    """The same play, said to be an outside player's: it can then only be replayed."""
    lab = made.tree()["plan"]["studies"][0]["lab"]
    settled = REGISTRY.agent(lab, agent).settle(options or {"command": "./never-started"})
    arm = {"agent": agent, "options": settled}
    return made.edit("plan/studies/0/arms/guest", lambda old: old | arm)


def _with_a_crash_and_costs():
    made = by_a_stranger(
        ran(
            "plan: {lab: dragon.v1, arms: {guest: SBR}, seeds: {from: 1, count: 4},"
            " options: {budget: 30}}\nclaims: {wins: {rate: won}}"
        )
    )
    episodes = made.tree(file := "episodes/0000.jsonl")
    lost = next(n for n, episode in enumerate(episodes) if not episode["outcome"]["won"])
    nothing = {key: type(value)() for key, value in episodes[lost]["outcome"].items()}
    crash = {"status": "crashed", "actions": "", "outcome": nothing | {"turns": 1}}
    costs = [{"id": e["id"], "costs": {"seconds": 1.5}, "notes": {"hello": 1}} for e in episodes]
    time = {"op": "sum.v1", "name": "time", "studies": ["main"], "stated": {"": "6"}}
    return (
        made.put("costs/0000.jsonl", dump("costs/0000.jsonl", costs))
        .edit([lost], lambda old: old | crash, file)
        .edit("claims/wins/stated/errored", "1")
        .edit("claims", lambda old: [*old, time | {"of": {"is": "ref", "path": ["cost_seconds"]}}])
    )


def _recorded_loop():
    import gymnasium

    from verify.gym import Recorder

    with _scratch() as root:
        with Recorder(gymnasium.make("FrozenLake-v1"), root / "out") as env:
            for seed in (1, 2):
                env.reset(seed=seed)
                while not any(env.step(1)[2:4]):
                    pass
        return _read(root / "out")


def levels(level, *names, **values):
    exact = {name: {"level": level, "exact": value} for name, value in values.items()}
    return {name: {"level": level} for name in names} | exact


# For table.v2: a table, its options, a claim and its value.
LAYOUTS = {
    "wide": (
        "id,a_x,b_x\n1,0.5,1\n2,0.25,0\n",
        "wide: [a_x, b_x], separator: underscore",
        "{sum: x, arm: a}",
        "3/4",
    ),
    "long": ("unit,m,v\n1,x,0.5\n1,y,9\n2,x,1\n2,y,-\n", "long: [m, v]", "{sum: x}", "3/2"),
    "curve": ("seed,t,x\n0,2,0.5\n0,1,9\n1,1,1\n", "step: t", "{sum: x, where: '`last.x`'}", "3/2"),
    "votes": (
        "l,r,w\na,b,a\nb,a,a\na,b,=\n",
        "votes: [l, r, w], tie: '='",
        "{sum: outcome}",
        "3/2",
    ),
}


def _tables():
    for name, (claims, values) in OPERATORS.items():
        make = lambda claims=claims: on_table(claims)  # noqa: E731
        add(name, f"The operator {name}.v1.", make, numbers=levels("recomputed", **values))
    add(
        "quote",
        "A number made from a quotation is only quoted.",
        lambda: on_table(["n: {count: rows}", "q: {quote: 0.5, source: X}", "v: {value: n * q}"]),
        numbers=levels("quoted", q="1/2", v="5") | levels("recomputed", n="10"),
    )
    add(
        "cite",
        "A cited report is checked too, and its numbers keep their level.",
        lambda: on_table(
            [f"old: {{cite: '{report('dragon').identity}', number: wins.SBR}}"],
            parent=report("dragon"),
        ),
        numbers=levels("rerun", **{"old.n": "3"}),
    )
    for rule, mean in (("zero", "3/10"), ("exclude", "3/8")):
        add(
            f"errors-{rule}",
            f"A missing value under `errors: {rule}`.",
            lambda rule=rule: on_table(
                [SPREAD], f", errors: {rule}", table=TABLE.replace("0.2", "", 1)
            ),
            numbers=levels("recomputed", **{"spread.mean": mean, "spread.errored": "1"}),
        )
    add(
        "french-table",
        "Semicolons and decimal commas, and labels that are not plain words.",
        lambda: (
            on_table(
                ["total: {sum: x, by: arm}"],
                table=TABLE.replace(",", ";").replace(".", ",").replace("\na;", "\nmodèle-1.5;"),
            )
            .put("attachments/résumé.txt", "Où ?\n".encode())
            .seal()
        ),
        numbers=levels("recomputed", **{'total["modèle-1.5"]': "17/10"}),
    )
    for name, (table, options, claim, value) in LAYOUTS.items():
        measure = f"plan: {{table.v2: t.csv, options: {{{options}}}}}\nclaims: {{x: {claim}}}"
        make = lambda measure=measure, table=table: ran(measure, table)  # noqa: E731
        add(f"{name}-table", f"A {name} table.", make, numbers=levels("recomputed", x=value))
    add(
        "correction",
        "A correction carries the report.json that it corrects.",
        lambda: on_table(
            [WINS],
            more=f"protocol: {{corrects: '{report('count').identity}', reason: A rate was meant.}}",
            parent=report("count"),
        ),
        numbers=levels("recomputed", **{"wins.a.k": "4"}),
    )


def _labs():
    add(
        "dragon",
        "Scripted agents are run again.",
        lambda: ran(
            "plan: {lab: dragon.v1, arms: [SBR, random], seeds: {from: 1, count: 3},"
            " options: {budget: 30}}\nclaims: {" + WINS + ", walls: {sum: bumps}}"
        ),
        numbers=levels("rerun", "walls", **{"wins.SBR.n": "3"}),
    )
    add(
        "dragon-baselines",
        "Each of the nine baselines, as it must always play.",
        lambda: ran(
            "plan: {lab: dragon.v1, arms: [random, none, S, B, R, SB, SR, BR, SBR], seeds: [5]}\n"
            "claims: {played: {sum: actions, by: arm}}"
        ),
        numbers=levels("rerun", "played.BR"),
    )
    add(
        "dragon-decisions",
        "The positions that seeds give, and how the baselines' moves there are graded.",
        lambda: ran(
            "plan: {lab: dragon-decisions.v1, arms: [random, SBR], seeds: {from: 1, count: 3}}\n"
            "claims: {points: {sum: points, by: arm}}"
        ),
        numbers=levels("rerun", "points.SBR"),
    )
    add(
        "dragon-memory",
        "Repetitions, sequences with a memory, several shards, and a seed over 2^53.",
        lambda: ran(
            f"plan: {{lab: dragon.v1, arms: [SBR], seeds: [{2**64 - 1}], repetitions: 2, games: 2,"
            " shard_size: 1, options: {budget: 20, memory: true}}\n"
            "claims: {n: {count: rows}, walls: {mean.v1: bumps, by: game}}"
        ),
        numbers=levels("rerun", n="4", **{"walls.1.n": "1"}),
    )
    add(
        "dragon-outside",
        "An outside player is only replayed, its crash counts, and its costs are its word.",
        _with_a_crash_and_costs,
        numbers=levels("replayed", **{"wins.n": "4"}) | levels("recomputed", time="6"),
    )
    add(
        "dragon-model",
        "A check never calls the model that a plan names.",
        lambda: by_a_stranger(report("dragon-outside"), "openai.v1", model="a test double"),
        numbers=levels("replayed", **{"wins.n": "4"}),
    )
    elementary = (
        "plan: {lab: elementary.v1, arms: {guest: solver}, seeds: [184, 30]}\n"
        "claims: {kept: {sum: number_conserved}, hidden: {sum: laws_hidden},"
        " rest: {count: rows, where: not number_conserved}}"
    )
    for id, level, by in (
        ("elementary", "rerun", Report.seal),
        ("elementary-outside", "replayed", by_a_stranger),
    ):
        add(
            id,
            "Rule 184 conserves its live cells and rule 30 does not. An absence is never proved.",
            lambda by=by: by(ran(elementary)),
            needs=["lean"],
            numbers=levels("proved", kept="1") | levels(level, "hidden", rest="1"),
        )
    automata = (
        "plan: {lab: automata.v1, arms: {guest: de-bruijn}, seeds: [1],"
        " options: {worlds: [{k: 2, s: 2, table: '00011101'}], proposals: 4}}\n"
        "claims: {laws: {sum: conservation_found}, spent: {sum: proposals}}"
    )
    for id, level, by in (
        ("automata", "rerun", Report.seal),
        ("automata-outside", "replayed", by_a_stranger),
    ):
        add(
            id,
            "Rule 184 has one law. Discoveries are proved, and what was spent is not.",
            lambda by=by: by(ran(automata)),
            needs=["lean"],
            numbers=levels("proved", laws="1") | levels(level, "spent"),
        )
    noisy = (
        "plan: {lab: automata.v2, arms: {guest: inducer.v2}, seeds: [1], options: {noise: 0.2,"
        " blank_cells: 0.1, worlds: [{k: 3, s: 2, law: (c0 + c2) % 3}]}}\n"
        "claims: {tables: {sum: mechanisms_found}, spent: {sum: cell_updates}}"
    )
    add(
        "automata-noisy",
        "Noise is drawn again from the seed, and the discovery is proved of the true rule.",
        lambda: by_a_stranger(ran(noisy)),
        needs=["lean"],
        numbers=levels("proved", tables="1") | levels("replayed", "spent"),
    )
    add(
        "gymnasium",
        "A recorded Gymnasium loop.",
        _recorded_loop,
        needs=["gymnasium"],
    )


def _protocols():
    for id, condition in (("registered", "== 4"), ("registered-stopped", "> 4")):
        add(
            id,
            "A registered design runs as far as its gate says, and its prediction is scored.",
            lambda when=condition: ran(GATED.replace("CONDITION", when), registered=True),
            numbers=levels("rerun", first="4", **{"guess.score": "1/100"}),
        )
    add(
        "registered-split",
        "In registration.v2, two families may share an alpha of 0.05.",
        lambda: ran(SPLIT, registered=True),
    )
    for id, level in (("sealed", "recomputed"), ("sealed-revealed", "rerun")):
        add(
            id,
            "Sealed scores are the author's word until the secret is revealed.",
            lambda level=level: ran(SEALED, secret=SECRET, revealed=level == "rerun"),
            numbers=levels(level, "bumps", **{"wins.n": "2"}),
        )


def _slean(folder):
    """That test's lab, less its 1,024-entry world."""
    files = test_slean.lab()
    files["worlds"].pop()
    log = files["log"]["log"]
    log[:] = [entry for entry in log if entry.get("claim", {}).get("world") != "still"]
    for file in ("log", "score"):
        files[file]["used"]["proposals"] = 10
    score = files["score"]
    score["verdicts"] |= {"certified": 3, "invalid": 2}
    score["conservation"]["hidden"], score["structures"]["hidden_within_bounds"] = 2, 5
    score["mechanisms"] = {"found": 0, "hidden": 1}
    Report({f"{name}.json": dump(".json", tree) for name, tree in files.items()}).write(folder)


def _other_tools():
    add(
        "slean",
        "A Slean lab whose log holds every status.",
        lambda: imported(_slean),
        needs=["lean"],
        numbers=levels("proved", **{"conservation.found": "1"})
        | levels("recomputed", **{"structures.hidden": "5"}),
    )
    add(
        "slean-laws",
        "A Slean lab with laws that only Slean's own reading makes true.",
        lambda: imported(lambda folder: test_slean_v2.write(test_slean_v2.lab(), folder)),
        needs=["lean"],
        numbers=levels("proved", **{"compact_laws.found": "2", "mechanisms.found": "2"}),
    )
    add(
        "inspect",
        "An Inspect log, with four right answers in six.",
        lambda: imported(
            Report({"log.json": (FIXTURES / "inspect" / "plain.json").read_bytes()}).write
        ),
        numbers=levels("recomputed", **{"match.rate": "2/3"}),
    )
    add(
        "lm-eval",
        "Results and samples of lm-evaluation-harness, with seven right answers in twelve.",
        lambda: imported(
            lambda folder: shutil.copytree(FIXTURES / "lm_eval" / "pair" / "mock__alpha", folder)
        ),
        numbers=levels("recomputed", **{"acc.rate": "7/12"}),
    )


def add_cases():
    _labs()
    _tables()
    _protocols()
    _other_tools()

"""Steps 3 to 5: the roll, replays, certificates, and other tools' own figures."""

from operator import not_

from tests.hardening.conformance.honest import by_a_stranger
from tests.hardening.conformance.spoiling import CSV, SHARD, STUDY, edit, family
from tests.hardening.forge import REMOVE

COSTS = "costs/0000.jsonl"


def _played(field, value, status="ok"):
    """Changes the first episode that has some status."""

    def change(made):
        line = [episode["status"] for episode in made.tree(SHARD)].index(status)
        return made.edit(f"{line}/{field}", value, SHARD)

    return change


def _in_file(part, path, value):
    return lambda made: made.edit(path, value, made.name(part))


def _as_outside(name):
    def change(made):
        arm = f"{STUDY}/arms/0/name"
        return by_a_stranger(made.edit(arm, "guest")).edit(arm, name)

    return change


def _plans():
    case = family("unreadable", "invalid-plan", "dragon")
    case("seeds-overlap", "A seed would count twice.", edit(f"{STUDY}/seeds", lambda s: s * 2))
    case("seed-too-large", "Seeds wrap at 2^64.", edit(f"{STUDY}/seeds/0/from", str(2**64 - 1)))
    case("default-left-out", "Options are in full.", edit(f"{STUDY}/options/role", REMOVE))
    case("unknown-option", "An option is never ignored.", edit(f"{STUDY}/options/walls", 0))
    case("study-twice", "Two studies have one name.", edit("plan/studies", lambda s: s * 2))
    case(
        "arm-twice",
        "Two arms have one name.",
        edit(f"{STUDY}/arms/1", {"name": "SBR", "agent": "SBR.v1"}),
    )
    case = family("unreadable", "invalid-plan", "mean")
    case("table-twice", "A table would count twice.", edit(f"{STUDY}/files", lambda f: f * 2))
    case = family("refuted", "reserved-name", "dragon")
    case("outsider-as-baseline", "A baseline escapes its rerun.", _as_outside("SBR"))
    case("baseline-in-lower-case", "Letter case does not free a name.", _as_outside("sbr"))
    case(
        "weaker-baseline",
        "One baseline plays as another.",
        edit(f"{STUDY}/arms/0/agent", "none.v1"),
    )


def _roll():
    case = family("refuted", "episode-missing", "dragon")
    case("episode-dropped", "A loss is left out.", edit("1", REMOVE, SHARD))
    case("shard-emptied", "An empty file.", edit("", [], SHARD))
    case("seed-added", "The plan claims more than ran.", edit(f"{STUDY}/seeds/0/count", 4))
    case("repetition-added", "The plan claims repetitions.", edit(f"{STUDY}/repetitions", 2))
    case = family("refuted", "episode-duplicate", "dragon")
    case("episode-doubled", "An episode counts twice.", edit("", lambda x: [*x, x[0]], SHARD))
    case("episode-replaced", "The count is kept.", edit("", lambda x: [x[0], x[0], x[2]], SHARD))
    case = family("refuted", "episode-unplanned", "dragon")
    case("seed-cut", "The plan hides a seed that ran.", edit(f"{STUDY}/seeds/0/count", 2))
    case("id-respelt", "An id has one spelling.", edit("0/id", "main/SBR/01/0/0", SHARD))
    case("arms-swapped", "Each shard is one arm's.", edit(f"{STUDY}/arms", lambda x: x[::-1]))
    case = family("refuted", "episode-relabelled", "dragon")
    case("episode-relabelled", "A result moves to another arm.", edit("0/arm", "random", SHARD))
    case = family("refuted", "seed-mismatch", "dragon")
    case("other-seed", "An easier seed under a planned id.", edit("0/seed", 99, SHARD))
    case = family("refuted", "seed-mismatch", "dragon-memory")
    case("seed-off-by-one", "Large seeds are not doubles.", edit("0/seed", str(2**64 - 2), SHARD))
    case = family("refuted", "episode-duplicate", "dragon-outside")
    case("cost-doubled", "An episode has two accounts.", edit("", lambda x: [*x, x[0]], COSTS))
    case = family("unreadable", "missing-value", "dragon-outside")
    case("cost-dropped", "A missing cost is not 0.", edit("0", REMOVE, COSTS))
    case = family("unreadable", "doubled-row", "mean")
    case("row-doubled", "A row counts twice.", edit("", lambda rows: [*rows, rows[1]], CSV))


def _replays():
    case = family("refuted", "replay-mismatch", "dragon-outside")
    case("outcome-flipped", "The recorded outcome is not trusted.", _played("outcome/won", not_))
    case("number-for-boolean", "0 is not false.", _played("outcome/won", int))
    case(
        "unused-outcome", "A field that no claim reads.", _played("outcome/turns", lambda n: n + 1)
    )
    case("outcome-added", "A field that the lab never gives.", _played("outcome/score", 100))
    case("outcome-dropped", "A field is left out.", _played("outcome/died", REMOVE))
    case("failure-wins", "A failed episode earns nothing.", _played("outcome/won", True, "crashed"))
    case = family("refuted", "replay-mismatch", "dragon-memory")
    case(
        "memory-invented",
        "Memory of something unseen.",
        edit("0/outcome/memory/pickups", ["a1"], SHARD),
    )
    case = family("refuted", "illegal-action", "dragon-outside")
    case("unknown-action", "A letter that is no action.", _played("actions", lambda a: "X" + a[1:]))
    case("play-after-the-end", "Nothing follows the end.", _played("actions", lambda a: a + "R"))
    case("actions-as-list", "The labyrinth's actions are a string.", _played("actions", list))
    case = family("refuted", "status-mismatch", "dragon-outside")
    case("finished-as-crashed", "A loss is blamed on a crash.", _played("status", "crashed"))
    case("crashed-as-finished", "A crash is hidden.", _played("status", "ok", "crashed"))
    case = family("verified", None, "dragon-outside")
    case(
        "other-failure",
        "Why a player failed is the author's word.",
        _played("status", "late", "crashed"),
    )
    case = family("refuted", "rerun-mismatch", "dragon")
    case(
        "baseline-edited",
        "A baseline's action is changed.",
        _played("actions", lambda a: "R" + a[1:]),
    )
    case(
        "baseline-disqualified", "A baseline is failed by hand.", _played("status", "disqualified")
    )
    case(
        "budget-raised", "The plan is not the one that ran.", edit(f"{STUDY}/options/budget", 1000)
    )
    case = family("refuted", "rerun-mismatch", "dragon-outside")
    case(
        "outsider-claims-rerun",
        "Play is put down to a script.",
        edit(f"{STUDY}/arms/0", {"name": "guest", "agent": "random.v1"}),
    )


def _certificates():
    case = family("refuted", "certificate-rejected", "elementary-outside")
    case(
        "false-flux",
        "The replay agrees, and the kernel does not.",
        edit("0/actions/0/flux/3", 1, SHARD),
    )
    case(
        "false-counterexample",
        "Rule 30 leaves this ring empty.",
        edit("1/actions", lambda a: [*a[:-2], {"do": "counterexample", "ring": [0]}, a[-1]], SHARD),
    )
    case = family("refuted", "illegal-action", "elementary-outside")
    case(
        "lean-in-a-certificate",
        "A certificate is only numbers.",
        edit("0/actions/0/f/1", "by sorry", SHARD),
    )
    case = family("refuted", "replay-mismatch", "automata-outside")
    case(
        "discovery-added",
        "A count is not its calls'.",
        edit("0/outcome/conservation_found", 2, SHARD),
    )
    case("experiments-unpaid", "Costs are replayed.", edit("0/outcome/cell_updates", 0, SHARD))
    case = family("refuted", "replay-mismatch", "automata-noisy")
    case(
        "noisy-reading-forged",
        "A reading is not the one that the seed gives.",
        edit("0/outcome/log/1/reply", "0123456789abcdef", SHARD),
    )
    case(
        "noise-overstated",
        "The plan claims more noise than the readings had.",
        edit("plan/studies/0/options/noise", "0.5"),
    )
    case = family("refuted", "certificate-rejected", "slean")
    case(
        "false-structure",
        "A shift that only a ring allows.",
        _in_file("log.json", "log/3/claim/d", 7),
    )
    case = family("refuted", "wrong-status", "slean")
    case(
        "repeat-as-certified",
        "A discovery counts twice.",
        lambda r: _in_file("log.json", "log/5/verdict/status", "certified")(
            _in_file("log.json", "log/5/status", "certified")(r)
        ),
    )


def _other_tools():
    case = family("refuted", "stated-mismatch", "slean")
    case(
        "slean-score",
        "The score is counted again.",
        _in_file("score.json", "conservation/found", 2),
    )
    case = family("refuted", "stated-mismatch", "inspect")
    case(
        "inspect-accuracy",
        "The log's own figure.",
        _in_file("log.json", "results/scores/0/metrics/accuracy/value", 0.9),
    )
    case(
        "inspect-sample",
        "A wrong answer is marked right.",
        _in_file("log.json", "samples/0/scores/match/value", "C"),
    )
    case = family("refuted", "sample-doubled", "inspect")
    case(
        "inspect-doubled",
        "A sample counts twice.",
        _in_file("log.json", "samples", lambda x: [*x, x[-1]]),
    )
    case = family("refuted", "stated-mismatch", "lm-eval")
    case(
        "lm-eval-accuracy",
        "The tool's own figure.",
        _in_file("results_", "results/parity/acc,none", 0.75),
    )
    case("lm-eval-sample", "A sample's score is changed.", _in_file("samples_", "0/acc", 0.0))
    case = family("refuted", "sample-unplanned", "lm-eval")
    case(
        "lm-eval-unplanned", "The task has no such document.", _in_file("samples_", "0/doc_id", 34)
    )
    case = family("refuted", "replay-mismatch", "gymnasium")
    case("gymnasium-reward", "A reward is replayed.", edit("0/outcome/reward", 5, SHARD))
    case = family("unreadable", "invalid-plan", "gymnasium")
    case(
        "gymnasium-module",
        "An id never names a module.",
        edit(f"{STUDY}/options/env", "this:FrozenLake-v1"),
    )


def add_cases():
    _plans()
    _roll()
    _replays()
    _certificates()
    _other_tools()

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify import api
from verify.core.claims.syntax import Call, Constant, Loose, Ref, Text
from verify.core.findings import Refusal
from verify.measure import load_measure, parse_expression, show_expression, staleness

PLAN = "plan: {table: t.csv}\nclaims:\n"
LAB = "plan: {lab: dragon, arms: [none, SBR], seeds: [1, 2, 9007199254740993]}\nclaims:\n"


@pytest.fixture
def write(tmp_path):
    def written(text, encoding="utf-8"):
        folder = tmp_path / "measures" / "2026-01-02-trial"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "t.csv").write_text("arm,x\na,1\nb,2\n")
        (folder / "measure.yml").write_bytes(text.encode(encoding))
        return folder

    return written


def test_a_lab_plan_is_filled_in(write):
    measure = load_measure(write(LAB + "  lift: {sign_flip: won, arms: [SBR, none]}"))
    [study], [lift] = measure.plan.studies, measure.claims
    assert [arm.agent for arm in study.arms] == ["none.v1", "SBR.v1"]
    assert [(s.first, s.count) for s in study.seeds] == [(1, 2), ("9007199254740993", 1)]
    assert (lift.plus, lift.minus, lift.studies) == (("SBR",), ("none",), ("main",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_stated_values_keep_their_digits(write, encoding):
    claim = "  é: {mean: x, by: arm, stated: {g-5.1: {sd: “0.10”}, no.n: about 3, a.max: 15.0%}}"
    stated = load_measure(write(PLAN + claim, encoding)).claims[0].stated
    assert stated == {'["g-5.1"].sd': "0.10", "no.n": Loose("about", "3"), "a.max": "0.150"}


BOMB = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "code", "place", "reason"),
    [
        (PLAN + "  m: {mean: x, wher: x}", "invalid-measure", "3:16", "Did you mean 'where'"),
        (PLAN + "  m: {mean: x, stated: {sd: 0,5}}", "invalid-measure", "3:31", "decimal point"),
        (PLAN + "\tm: {mean: x}", "invalid-measure", "3:1", "not tabs"),
        (PLAN + "  m: {mean: x}\n  m: {sum: x}", "duplicate-key", "4:3", "Keep one"),
        (PLAN + "  m: {holds: a = 1}", "invalid-measure", "3:14", "Compare with =="),
        (PLAN + "  m: {cite: other, number: a}", "invalid-measure", "3:13", "SHA-256"),
        (LAB + "  m: {rate: won, arm: SRB}", "invalid-measure", "3:23", "'SBR'"),
        ("plan: {table: u.csv}\nclaims: {}", "not-readable", "1:15", "'t.csv'"),
        ("a0: &a0 x\n" + BOMB, "limit-exceeded", "", "aliases"),
    ],
)
def test_mistakes_are_placed(write, text, code, place, reason):
    with pytest.raises(Refusal) as refusal:
        load_measure(write(text))
    [finding] = refusal.value.findings
    assert (finding.code, finding.where.endswith(place)) == (code, True), finding
    assert reason in finding.message


def test_staleness_names_the_command_that_mends_it(write):
    folder = write(PLAN + "  s: {sum: x, stated: 3}")
    report, measure = api.run(folder).report, load_measure(folder)
    assert staleness(measure, report) == []
    for edited in ("{sum: x, stated: 4}", "{sum: 2 * x}"):
        claims = load_measure(write(f"{PLAN}  s: {edited}")).claims
        [finding] = staleness(replace(measure, claims=claims), report)
        assert (finding.code, "verify restate" in finding.message) == ("stale-measure", True)
    (folder / "t.csv").write_text("arm,x\na,2\nb,1\n")
    assert "verify run" in staleness(measure, report)[0].message
    (folder / "t.csv").unlink()
    assert staleness(measure, report) == []


def test_a_wrong_value_is_placed_in_the_measure(write):
    [finding] = api.run(write(PLAN + "  s: {sum: x, stated: 4}")).findings
    assert (finding.code, finding.where[-15:]) == ("stated-mismatch", "measure.yml:3:3")


def test_precedence():
    a, b, c = (Ref((name,)) for name in "abc")
    assert parse_expression("a - b * c - a") == Call("-", (Call("-", (a, Call("*", (b, c)))), a))
    assert parse_expression('laws.170["g.1"]') == Ref(("laws", "170", "g.1"))


def calls(inner):
    two = st.sampled_from(["+", "-", "*", "/", "<", "==", "and", "or", "in", "min"])
    one = st.sampled_from(["-", "not", "abs"])
    return st.builds(Call, two, st.tuples(inner, inner)) | st.builds(Call, one, st.tuples(inner))


WORDS = st.sampled_from(["a", "and", "true", "a b", "1.10", "x`y", '"', "é"])
LEAVES = (
    st.builds(Ref, st.lists(WORDS, min_size=1, max_size=3).map(tuple))
    | st.builds(Text, WORDS)
    | st.builds(Constant, st.sampled_from(["0.10", "-2", "1e-3"]))
)


@given(st.recursive(LEAVES, calls, max_leaves=10))
def test_shown_expressions_parse_to_the_same_tree(expr):
    assert parse_expression(show_expression(expr)) == expr

"""Claims by brute force and SciPy, from docs/measures.md, for the second opinion."""

import json
import math
import operator
import re
import statistics
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from graphlib import TopologicalSorter
from itertools import combinations, product

from scipy.special import ndtr, ndtri, stdtrit

from verify import stats

_FUNCTIONS = {
    "+": lambda *a: sum(a),
    "*": lambda *a: math.prod(a),
    "-": lambda a, *b: reduce(operator.sub, b, a) if b else -a,
    "/": lambda a, b: Fraction(a) / Fraction(b),
    "<": operator.lt, "<=": operator.le, ">=": operator.ge, ">": operator.gt,
    "==": lambda a, b: a == b if isinstance(a, str) == isinstance(b, str) else _alike(a, b),
    "!=": lambda a, b: not _FUNCTIONS["=="](a, b),
    "in": lambda a, *b: any(_FUNCTIONS["=="](a, each) for each in b),
    "min": lambda *a: min(a), "max": lambda *a: max(a),
    "not": operator.not_, "abs": abs, "sqrt": math.sqrt,
}  # fmt: skip


def _alike(a, b):
    a, b = (_label(v).lower().replace("true", "1").replace("false", "0") for v in (a, b))
    return a == b


def _label(cell):
    if isinstance(cell, Fraction) and cell.denominator > 1:
        return repr(float(cell))
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def _value(expr, lookup):
    if "path" in expr:
        found = lookup(expr["path"])
        return Fraction(repr(found)) if isinstance(found, float) else found
    if "value" in expr:
        return Fraction(expr["value"]) if expr["is"] == "number" else expr["value"]
    function, args = expr["function"], expr["args"]
    values = (_value(arg, lookup) for arg in args)
    if function == "if":
        return _value(args[1 if next(values) else 2], lookup)
    if function in ("and", "or"):
        return (all if function == "and" else any)(values)
    values = list(values)
    return None if None in values else _FUNCTIONS[function](*values)


def over_numbers(expr, known):
    return _value(expr, lambda path: known[tuple(path)])


def _over_row(expr, row):
    return _value(expr, lambda path: row[".".join(path)])


def _groups(rows, columns):
    groups = {}
    for row in rows:
        groups.setdefault(tuple(_label(row[column]) for column in columns), []).append(row)
    return groups


def _units(claim, rows):
    scored = [row | {"#": id(row)} for row in rows if _over_row(claim["of"], row) is not None]
    return {
        key: Fraction(sum(_over_row(claim["of"], row) for row in shared), len(shared))
        for key, shared in _groups(scored, claim.get("unit", ["unit"]) or ["#"]).items()
    }


def _tally(claim, rows):
    def is_error(row):
        gaps = row.get("gaps", ())
        return row["status"] != "ok" or any(f'["{gap}"]' in json.dumps(claim["of"]) for gap in gaps)

    return {"rows": len(rows), "errored": sum(map(is_error, rows))}


def _upper(claim):
    return (1 + float(claim.get("confidence", "0.95"))) / 2


def _wilson(k, n, upper):
    z = ndtri(upper)
    spread = z * math.sqrt(k * (n - k) / n + z * z / 4)
    low, high = ((k + z * z / 2 + side * spread) / (n + z * z) for side in (-1, 1))
    return {"low": low if k else 0, "high": high}


def _summary(claim, values):
    n, mean = len(values), statistics.mean(values)
    figures = {"n": n, "mean": mean, "median": statistics.median(values)}
    figures |= {"min": min(values), "max": max(values), "population_sd": statistics.pstdev(values)}
    if n == 1:
        return figures
    se = (sd := statistics.stdev(values)) / math.sqrt(n)
    margin = se * stdtrit(n - 1, _upper(claim))
    return figures | {"sd": sd, "se": se, "low": mean - margin, "high": mean + margin}


def _p(claim, observed, others):
    extreme = {
        "greater": lambda t: t >= observed,
        "less": lambda t: t <= observed,
        "two-sided": lambda t: abs(t) >= abs(observed),
    }[claim.get("alternative", "greater")]
    return Fraction(sum(map(extreme, others)), len(others))


def _comparison(claim, rows):
    def among(names):
        return [row for row in rows if _label(row[claim.get("between", "arm")]) in names]

    plus, minus, mean = claim.get("plus", []), claim.get("minus", []), statistics.mean
    tally = _tally(claim, among(plus + minus) if plus else rows)
    if claim["op"] == "permutation.v1":
        a, b = (list(_units(claim, among(side)).values()) for side in (plus, minus))
        splits = [mean(c) - (sum(a + b) - sum(c)) / len(b) for c in combinations(a + b, len(a))]
        figures = {"n_plus": len(a), "n_minus": len(b), "difference": mean(a) - mean(b)}
        return tally | figures | {"p": _p(claim, figures["difference"], splits)}
    arms = {name: _units(claim, among([name])) for name in plus + minus}
    differences = [
        mean(arms[name][key] for name in plus) - mean(arms[name][key] for name in minus)
        for key in (arms[plus[0]] if plus else ())
    ] or list(_units(claim, rows).values())
    means = [mean(signed) for signed in product(*((d, -d) for d in differences))]
    if claim["op"] == "sign_flip_null.v1":
        bins, top, figures = claim.get("bins", 41), max(means), {}
        for n in range(1, bins + 1):
            low, high = (top * Fraction(2 * edge - bins, bins) for edge in (n - 1, n))
            halves = sum((low < m <= high) + (low <= m < high) for m in means)
            halves += means.count(-top) * (n == 1) + means.count(top) * (n == bins)
            share = Fraction(halves, 2 * len(means))
            figures |= {
                (str(n), k): v for k, v in {"low": low, "high": high, "share": share}.items()
            }
        return figures
    signs = [(d > 0) - (d < 0) for d in differences]
    tally |= {"wins": signs.count(1), "ties": signs.count(0), "losses": signs.count(-1)}
    return tally | _summary(claim, differences) | {"p": _p(claim, mean(differences), means)}


def _of_rows(claim, rows):
    op = claim["op"].removesuffix(".v1")
    if op == "count":
        return {(): len(_groups(rows, claim["distinct"]) if claim.get("distinct") else rows)}
    if op == "sum":
        return {(): sum(_over_row(claim["of"], row) or 0 for row in rows)}
    if op not in ("rate", "mean", "bootstrap"):
        return _comparison(claim, rows)
    values, tally = list(_units(claim, rows).values()), _tally(claim, rows)
    if op == "mean":
        return tally | _summary(claim, values)
    if op == "rate":
        k, n = sum(values), len(values)
        return tally | {"k": k, "n": n, "rate": k / n} | _wilson(k, n, _upper(claim))
    strata = [[*_units(claim, s).values()] for s in _groups(rows, claim.get("strata", [])).values()]
    pooled = sorted(value for stratum in strata for value in stratum)
    cut = {"mean": 0, "median": (len(pooled) - 1) // 2, "iqm": len(pooled) // 4}[claim["statistic"]]
    drawn = stats.bootstrap(strata, claim["statistic"], claim.get("confidence", "0.95"))._asdict()
    value = statistics.mean(pooled[cut : len(pooled) - cut])
    return tally | drawn | {"n": len(pooled), "value": value}


def _holm(claim, known):
    paths = [tuple(ref["path"]) for ref in claim["family"]]
    family = {p: v for p, v in known.items() if p in paths or (p[-1] == "p" and p[:-1] in paths)}
    figures, highest = {}, 0
    for rank, path in enumerate(sorted(family, key=family.get)):
        highest = min(1, max(highest, (len(family) - rank) * family[path]))
        own = {"raw": family[path], "p": highest}
        own["rejected"] = highest <= Fraction(claim.get("alpha", "0.05"))
        figures |= {(*(path[:-1] if path[-1] == "p" else path), k): v for k, v in own.items()}
    return figures


def _design(claim, known):
    sd, gain = (over_numbers(claim[key], known) for key in ("sd", "gain"))
    alpha = claim.get("alpha", "0.05")
    if "stages" not in claim:
        z = ndtri(float(claim.get("power", "0.8"))) - ndtri(float(alpha))
        return {(): math.ceil((z * float(sd / gain)) ** 2)}
    k, n = stats.staged_power(sd, gain, claim["stages"], alpha)
    normal = ndtr(ndtri(float(alpha)) + math.sqrt(sum(claim["stages"])) * float(gain / sd))
    return {"power": Fraction(k, n), "draws": n, "normal": normal} | _wilson(k, n, 0.975)


def _of_numbers(claim, known, cited):
    op = claim["op"].removesuffix(".v1")
    if op == "holm":
        return _holm(claim, known)
    if op in ("pairs_needed", "power"):
        return _design(claim, known)
    if op == "quote":
        return {(): Fraction(claim["value"])}
    if op == "cite":
        top, theirs = tuple(claim["number"]["path"]), cited[claim["report"]]
        return {path[len(top) :]: v for path, v in theirs.items() if path[: len(top)] == top}
    if op == "decision":
        steps = {}
        for step in claim["steps"]:
            if all(steps.values()):
                steps[step["name"]] = over_numbers(step["of"], known)
        return steps | {"promoted": all(steps.values())}
    value = over_numbers(claim["of"], known)
    assert op != "holds" or value == 1, "a false condition"
    if op != "prediction":
        return {(): value}
    miss = abs(Fraction(claim["forecast"]) - value)
    return {"observed": value, "score": miss**2 if claim["rule"] == "brier" else miss}


def _holds(stated, value):
    value, slack = Fraction(value), 1e-12 if isinstance(value, float) else 0
    if isinstance(stated, str):
        half = Fraction(10) ** Decimal(stated).as_tuple().exponent / 2
        return abs(Fraction(stated) - value) <= half + Fraction(slack)
    target = Fraction(stated["value"])
    near = abs(value - target) <= abs(target) * Fraction(stated.get("within", "0.05"))
    return {"about": near, "at_least": value >= target, "at_most": value <= target}[stated["rule"]]


def _in_order(claims):
    """Each after those whose numbers it uses."""
    named = {claim["name"]: claim for claim in claims}
    uses = {
        name: re.findall(r'"path": \["(\w+)', json.dumps(claim))
        for name, claim in named.items()
        if not {"studies", "report"} & claim.keys()
    }
    order = TopologicalSorter(dict.fromkeys(named, ()) | uses).static_order()
    return [named[name] for name in order if name in named]


def evaluate(claims, rows, cited):
    """Every number by its path. Raises where a stated value does not hold."""
    known = {}
    for claim in _in_order(claims):
        if "studies" in claim:
            chosen = [row for study in claim["studies"] for row in rows[study]]
            chosen = [r for r in chosen if not claim.get("where") or _over_row(claim["where"], r)]
            groups = _groups(chosen, claim["by"]) if claim.get("by") else {(): chosen}
            answers = {key: _of_rows(claim, group) for key, group in groups.items()}
        else:
            answers = {(): _of_numbers(claim, known, cited)}
        own = {
            key + (field if isinstance(field, tuple) else (field,)): value
            for key, figures in answers.items()
            for field, value in figures.items()
        }
        for key, stated in claim.get("stated", {}).items():
            path = tuple(json.loads(p) if p[0] == '"' else p for p in re.findall(r'".*?"|\w+', key))
            assert _holds(stated, own[path]), f"{claim['name']} {key} is {own[path]}"
        known |= {(*claim["name"].split("."), *path): value for path, value in own.items()}
    return known

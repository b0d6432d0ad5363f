"""What differs between two checked reports: settings, numbers and items."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, TypeVar

import msgspec

from verify import stats
from verify.core.claims.comparison import Comparison, Sided
from verify.core.claims.expressions import invalid
from verify.core.claims.selection import Selection
from verify.core.claims.syntax import Expr, Ref
from verify.core.findings import brief, suggest
from verify.core.format.evidence import Subfolder
from verify.core.format.plan import Json, SourceStudy
from verify.core.numbers import USUAL_ALPHA, Number, number_name
from verify.core.ports import Registry
from verify.core.verified import Checked
from verify.explore.items import score_of
from verify.privacy.gate import Gate

T = TypeVar("T")


class Change(NamedTuple):
    """None stands for a side that lacks it."""

    name: str
    old: Json
    new: Json


@dataclass(frozen=True)
class ItemChanges:
    """One score of one arm, item by item. Repeats of an item are averaged first."""

    score: str  # the claim that measures it
    arm: str
    task: str
    added: list[str]
    dropped: list[str]
    reworded: list[str]  # they ask something else now, so they are not paired
    fixed: list[str]
    broken: list[str]
    shared: int
    difference: Fraction | None  # the mean of new less old
    p: Fraction | None  # of the two-sided sign-flip test
    estimate: bool = False
    adjusted_p: Fraction | None = None  # by Holm, over all the comparisons
    regression: bool = False


class Difference(NamedTuple):
    settings: list[Change]
    numbers: list[Change]
    items: list[ItemChanges]


def compare(
    old: Checked,
    new: Checked,
    registry: Registry,
    scores: Sequence[str] = (),
    lower_is_better: bool = False,
) -> Difference:
    """`scores` names the claims to compare item by item."""
    before, after = _scores(old), _scores(new)
    shared = [name for name in after if name in before]
    for name in (name for name in scores if name not in shared):
        raise invalid(f"The two share no score {brief(name)}. {suggest(name, shared)}")
    arms = _paired(
        *({arm for score in side.values() for arm in score.arms} for side in (before, after))
    )
    names = scores or [n for n in shared if n == shared[0] or after[n].is_mark]
    sign = -1 if lower_is_better else 1
    found = [
        each for name in names for each in _compare(name, before[name], after[name], arms, sign)
    ]
    tested = [n for n, changes in enumerate(found) if changes.p is not None]
    for n, p in zip(tested, stats.holm(found[n].p or 1 for n in tested), strict=True):
        is_worse = sign * (found[n].difference or 0) < 0
        found[n] = replace(found[n], adjusted_p=p, regression=is_worse and p <= USUAL_ALPHA)
    numbers = _changes(_values(old.numbers, arms), _values(new.numbers, {}))
    return Difference(_changes(_settings(old, registry), _settings(new, registry)), numbers, found)


def _changes(old: Mapping[str, Json], new: Mapping[str, Json]) -> list[Change]:
    pairs = (Change(name, old.get(name), new.get(name)) for name in {**old, **new})
    return [pair for pair in pairs if pair.old != pair.new]


def _paired(old: set[T], new: set[T]) -> dict[T, T]:
    """By name. Two sides that each have just one are paired whatever they call it."""
    if len(old) == len(new) == 1:
        return dict(zip(old, new, strict=True))
    return {name: name for name in old & new}


def _values(numbers: Mapping[str, Number], arms: Mapping[str, str]) -> dict[str, Json]:
    def renamed(number: Number) -> str:
        return number_name((number.path[0], *(arms.get(part, part) for part in number.path[1:])))

    return {renamed(number): number.value for number in numbers.values()}


def _settings(checked: Checked, registry: Registry) -> dict[str, Json]:
    assert checked.report
    assert checked.files
    found: dict[str, Json] = {}
    for study in checked.report.plan.studies:
        tree = {k: v for k, v in msgspec.to_builtins(study).items() if k not in ("name", "files")}
        if isinstance(study, SourceStudy) and (source := registry.source(study.source)):
            stated = source.settings(study, Subfolder(checked.files, study.folder))
            # A tool's settings may hold a key, and a diff ends up in CI's logs.
            tree |= Gate().scrubbed(msgspec.to_builtins(stated))
        found |= _flat(tree, study.name)
    if draw := checked.protocol_status.draw:
        found["protocol.beacon.chain"] = draw.beacon.chain.hash
        found["protocol.beacon.round"] = draw.beacon.round
    for claim in checked.report.claims:
        found |= {f"claims.{claim.name}": claim.id}
        for key, value in msgspec.to_builtins(claim).items():
            if key not in ("op", "name", "stated"):
                found[f"claims.{claim.name}.{key}"] = value
    return found


def _flat(tree: Json, name: str) -> Iterator[tuple[str, Json]]:
    if isinstance(tree, list | tuple) and any(isinstance(entry, dict) for entry in tree):
        tree = tree[0] if len(tree) == 1 else {str(n): entry for n, entry in enumerate(tree, 1)}
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield from _flat(value, f"{name}.{key}")
    else:
        yield name, tree


class _Score(NamedTuple):
    of: Expr
    arms: dict[str, Selection]
    is_mark: bool  # a source's column from 0 to 1, where more is surely better


def _scores(checked: Checked) -> dict[str, _Score]:
    """The first claim on each score, with all its groups together."""
    assert checked.report
    sources = {s.name for s in checked.report.plan.studies if isinstance(s, SourceStudy)}
    owners: dict[object, str] = {}
    groups: dict[str, tuple[Expr, dict[int, Selection]]] = {}
    for result in checked.results:
        if (of := score_of(result)) and result.rows and not _compares(result.claim):
            name, studies = result.claim.name, {rows.study for rows, _ in result.rows.parts}
            if owners.setdefault((of, *sorted(studies)), name) == name:
                groups.setdefault(name, (of, {}))[1][id(result.rows)] = result.rows
    found = {}
    for name, (of, selections) in groups.items():
        rows = next(iter(selections.values())).joined(selections.values())
        from_sources = all(block.study in sources for block, _ in rows.parts)
        is_mark = from_sources and isinstance(of, Ref) and _is_bounded(rows, of)
        found[name] = _Score(of, {arm: own for (arm,), own in rows.split(["arm"]).items()}, is_mark)
    return found


def _compares(claim: object) -> bool:
    return isinstance(claim, Comparison) or (isinstance(claim, Sided) and bool(claim.plus))


def _is_bounded(rows: Selection, of: Expr) -> bool:
    return all(v is None or (not isinstance(v, str) and 0 <= v <= 1) for v in rows.distinct(of))


def _by_task(rows: Selection) -> dict[str, Selection]:
    tasks: dict[str, list[Selection]] = {}
    for part in rows.parts:
        tasks.setdefault(part[0].experiment, []).append(Selection([part], {}))
    return {task: rows.joined(parts) for task, parts in tasks.items()}


def _means(rows: Selection, of: Expr, is_bounded: bool) -> dict[str, Fraction]:
    """A missing score from 0 to 1 counts as 0, so that errors hide no regression."""
    cells: dict[str, list[Fraction]] = {}
    for (unit,), cell in zip(rows.keys(["unit"]), rows.cells(of), strict=True):
        if cell is not None or is_bounded:
            cells.setdefault(unit, []).append(Fraction(cell or 0))
    return {unit: sum(values, Fraction()) / len(values) for unit, values in cells.items()}


def _compare(
    name: str, old: _Score, new: _Score, arms: Mapping[str, str], sign: int
) -> Iterator[ItemChanges]:
    for was, arm in sorted(arms.items()):
        if was not in old.arms or arm not in new.arms:
            continue
        tasks = _by_task(old.arms[was]), _by_task(new.arms[arm])
        for earlier, task in sorted(_paired(*map(set, tasks)).items()):
            a, b = tasks[0][earlier], tasks[1][task]
            is_bounded = _is_bounded(a, old.of) and _is_bounded(b, new.of)
            before, after = _means(a, old.of, is_bounded), _means(b, new.of, is_bounded)
            reworded = dict.fromkeys(a.joined([a, b]).other_questions())
            gains = {
                u: v - before[u] for u, v in after.items() if u in before and u not in reworded
            }
            test = stats.sign_flip(gains.values(), "two-sided") if gains else None
            yield ItemChanges(
                name,
                arm,
                task,
                added=[unit for unit in after if unit not in before],
                dropped=[unit for unit in before if unit not in after],
                reworded=list(reworded),
                fixed=[unit for unit, gain in gains.items() if sign * gain > 0],
                broken=[unit for unit, gain in gains.items() if sign * gain < 0],
                shared=len(gains),
                difference=stats.mean(gains.values()) if gains else None,
                p=test.p if test else None,
                estimate=bool(test and not test.exact),
            )

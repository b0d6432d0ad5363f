"""Cases made by changing a stored one. Verdicts are those that the docs give each code."""

from functools import partial

from tests.hardening.conformance.suite import add, cases, report

STUDY = "plan/studies/0"
SHARD = "episodes/0000.jsonl"
CSV = "sources/main/t.csv"


def _derived(verdict, code, base, id, exposes, change):
    make = lambda: change(report(base))  # noqa: E731
    add(id, exposes, make, verdict, code, cases()[base]["needs"])


def family(verdict, code, base):
    """A function of an id, what the case exposes, and how to make it from the report `base`."""
    return partial(_derived, verdict, code, base)


def edit(*arguments):
    return lambda made: made.edit(*arguments)


def swap(*arguments):
    return lambda made: made.swap(*arguments)


def listed(name, data):
    return lambda made: made.put(name, data).seal()


def ref(name):
    return {"is": "ref", "path": name.split(".")}


def call(function, *args):
    """A text is a reference if it starts with a letter, and otherwise a decimal."""
    trees = [
        a if isinstance(a, dict) else ref(a) if a[0].isalpha() else {"is": "number", "value": a}
        for a in args
    ]
    return {"is": "call", "function": function, "args": trees}


def claiming(op, **fields):
    return edit("claims", lambda old: [*old, {"op": f"{op}.v1", "name": "added", **fields}])

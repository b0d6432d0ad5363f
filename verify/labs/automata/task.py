"""The task, in words, for outside agents and models. It holds nothing that depends on the seed."""

from verify.core.format.plan import Options
from verify.labs.automata import calls
from verify.labs.automata.calls import MAX_BLOCK, MAX_RING, MAX_STEPS, MAX_WEIGHT, example
from verify.labs.automata.sight import obscuring
from verify.labs.cellular.certificates import MAX_VALUE

MAX_CALLS = 10_000

_RULES = {
    "hidden": "The tables are hidden: you learn about them by experiment.",
    "given": "The tables are given with the list of worlds, so a mechanism earns nothing.",
}
_CHECK = f"""\
- `{example("check")}`: follows a block on a uniform background for up to `tmax` steps, and gives
  `t` and `d` if it returns. Costs (block length + 2(s x tmax + 1)) x the steps run, and you must
  be able to afford all `tmax`. It earns nothing until you propose it.
"""
_SIGHT = {
    "noise": "With probability {noise}, a cell is read as another state, any one as likely.",
    "blank_cells": "With probability {blank_cells}, a cell is not seen, and shows as `.`.",
    "masked_states": "The {masked_states} highest states all show as `?`.",
}


def describe(options: Options) -> str:
    """Markdown, for the lab's settled options."""
    is_exact = not obscuring(options)
    refuted = "`refuted`" + " (with a\ncounterexample)" * is_exact
    return f"""\
# Task

You are a scientist in a lab of one-dimensional cellular automata. Make as many true discoveries
as you can, within {options["proposals"]} proposals and {options["cell_updates"]} cell updates \
for all worlds together.

A world has `k` states, 0 to k-1, and a table over neighbourhoods of `s`+1 cells. New cell i is the
table's entry for old cells i to i+s, read as a number in base k with the leftmost cell most
significant. The neighbourhood is not centred. {_RULES[options["rules"]]}

## Calls

Each call is one JSON object, and gets one reply. Write cells as a string of digits. A call that is
malformed or over budget is `refused` with the reason, and costs nothing. The lab closes after
{MAX_CALLS} calls.

- `{example("worlds")}`: free. Lists the worlds, and your `notebook` from an earlier lab, if any.
- `{example("experiment")}`: runs a ring of up to {MAX_RING} cells for up to {MAX_STEPS} steps,
  and gives the ring after each step. Costs cells x steps cell updates.
{_CHECK * is_exact}- `{example("status")}`: free. What is left, and what you have found.
- `{example("finish")}`: ends the lab. Call it when you are done.

## Discoveries

A proposal costs one proposal, whatever its fate: `certified` (one point), {refuted}, \
`trivial` or `repeat` (nothing).

- **Conservation law.** `{example("conservation")}`
  `f` gives an integer (up to {MAX_WEIGHT} in magnitude) to each of the k^w windows of `w` cells,
  in the table's order. Its total on any ring never changes. `w` is 1 or 2, and 1 when s > 2.
  Constants and g(left) - g(right) are trivial. A linear combination of your earlier laws in that
  world is a repeat.
- **Structure.** `{example("structure")}`
  On an infinite line of `background`, which must stay as it is, the block (up to {MAX_BLOCK} cells)
  is back after `t` steps (up to {calls.MAX_PERIOD}), `d` cells to the left. \
Its velocity is s/2 - d/t.
  Each (background, first return time, velocity) counts once per world.
- **Mechanism.** `{example("mechanism")}`
  The whole table, right in all its k^(s+1) entries. Once per world.
- **Compact law.** `{example("law")}`
  An expression equal to the table on every neighbourhood. Once per world; it earns the mechanism
  too. It is made of the cells `c0` to `cs`, whole numbers, `+`, `-`, `*`, `% m` (never negative),
  brackets, and lookups `[entries][index]`, counted from 0. Its size is at most a quarter of the
  table's: each cell, constant, operator (`% m` is one), lookup and lookup entry counts 1. No value
  on the way may pass {MAX_VALUE} in magnitude. Not every world has one.
{_obscured(options)}"""


def _obscured(options: Options) -> str:
    if not (limits := [f"- {_SIGHT[name]}\n" for name in obscuring(options)]):
        return ""
    return f"""
## Readings

The automata themselves are exact, and so are the cells that you give. What you read is not:

{"".join(limits).format_map(options)}
Each reading is drawn anew and paid for. There is no `check`, and a proposal's reply is only its
status, with no counterexample. Proposals are judged against the true rule.
"""

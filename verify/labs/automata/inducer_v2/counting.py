"""Description lengths, counted in loops that Numba compiles. Everything is an integer.

An observation has a cost for each state: the bits that it takes if that state is the true one. A
table codes each entry's state once, at its `prior`, and then pays for the observations under it.
"""

import numpy as np

from verify.labs.automata.inducer.space import Array
from verify.labs.compiling import jitable


def table_length(key: Array, costs: Array, prior: Array) -> int:
    """The length of the observations, as a table of this key."""
    entries = np.zeros((key.max() + 1, len(prior)), np.int64)
    used = np.zeros(len(entries), np.bool_)
    for seen, entry in enumerate(key):
        used[entry] = True
        for state in range(len(prior)):
            entries[entry, state] += costs[seen, state]
    length = 0
    for entry in range(len(entries)):
        if used[entry]:
            least = prior[0] + entries[entry, 0]
            for state in range(1, len(prior)):
                least = min(least, prior[state] + entries[entry, state])
            length += least
    return length


def merge_rows(
    row: Array, column: Array, rows: int, costs: Array, prior: Array, log2: Array
) -> tuple[Array, Array, int, int]:
    """Reads the table as rows and columns, and merges rows while they agree, the surest first.

    Gives what each two rows would save if merged alone. Then, for the run of merges that saves
    most beyond its own description: each row's class, that saving, and that description's length.
    """
    entries = np.zeros((rows, column.max() + 1, len(prior)), np.int64)
    lengths = np.full(entries.shape[:2], -1)  # of an entry with no observation
    for seen in range(len(row)):
        for state in range(len(prior)):
            entries[row[seen], column[seen], state] += costs[seen, state]
        lengths[row[seen], column[seen]] = _length(entries, row[seen], -1, column[seen], prior)
    savings = np.zeros((rows, rows), np.int64)
    for first in range(rows):
        for second in range(first):
            savings[first, second] = _saving(entries, lengths, first, second, prior)
    alone = savings.copy()
    classes = np.arange(rows)
    best, best_saved, best_bits = classes.copy(), 0, 0
    saved = listed = 0
    # With one column, a lookup would only be the table over again.
    for left in range(rows - 1 if entries.shape[1] > 1 else 0, 0, -1):
        gone, kept = divmod(int(savings.argmax()), rows)
        if savings[gone, kept] <= 0:
            break
        saved += savings[gone, kept]
        _merge(entries, lengths, savings, classes, gone, kept, prior)
        # Either name each merge, or give each row its class.
        listed += log2[left * (left + 1) // 2]
        bits = min(listed, (rows - 1) * log2[left])
        if saved - bits > best_saved - best_bits:
            best, best_saved, best_bits = classes.copy(), saved, bits
    return alone, best, best_saved, best_bits


def best_form(savings: Array, apart: Array, lines: Array, values: Array, bits: Array) -> int:
    """The form whose merges save most beyond its bits, by their savings two by two. -1 for none.

    `values` has a column for each form, and `lines` says which of its lines each row is. Rows that
    differ in `apart` are never merged.
    """
    total = np.zeros(len(bits), np.int32)
    for first in range(len(savings)):
        for second in range(first):
            saving = np.int32(max(savings[first, second], -(2**16)))
            if saving != 0 and apart[first] == apart[second]:
                one, other = values[lines[first]], values[lines[second]]
                for form in range(len(total)):
                    total[form] += saving if one[form] == other[form] else 0
    best = -1
    for form in range(len(total)):
        if total[form] > 0 and (best < 0 or total[form] - bits[form] > total[best] - bits[best]):
            best = form
    return best


@jitable
def _length(entries: Array, first: int, second: int, column: int, prior: Array) -> int:
    """Of one entry, or of two as one. A `second` of -1 is none."""
    least = 2**62
    for state in range(len(prior)):
        other = entries[second, column, state] if second >= 0 else 0
        least = min(least, prior[state] + entries[first, column, state] + other)
    return least


@jitable
def _saving(entries: Array, lengths: Array, first: int, second: int, prior: Array) -> int:
    saving = 0
    for column in range(lengths.shape[1]):
        if lengths[first, column] >= 0 and lengths[second, column] >= 0:
            apart = lengths[first, column] + lengths[second, column]
            saving += apart - _length(entries, first, second, column, prior)
    return saving


@jitable
def _merge(
    entries: Array,
    lengths: Array,
    savings: Array,
    classes: Array,
    gone: int,
    kept: int,
    prior: Array,
) -> None:
    for column in range(lengths.shape[1]):
        if lengths[gone, column] >= 0:
            for state in range(len(prior)):
                entries[kept, column, state] += entries[gone, column, state]
            lengths[kept, column] = _length(entries, kept, -1, column, prior)
            lengths[gone, column] = -1
    for row in range(len(classes)):
        if classes[row] == gone:
            classes[row] = kept
        savings[max(row, gone), min(row, gone)] = 0
        if row != kept and classes[row] == row:
            savings[max(row, kept), min(row, kept)] = _saving(entries, lengths, row, kept, prior)

"""Sign-flip and permutation tests: counted when possible, else estimated from a fixed seed."""

from bisect import bisect_right
from collections.abc import Iterable
from fractions import Fraction
from math import ceil, comb, floor, gcd
from typing import NamedTuple

from verify.stats.counting import choices_at_most, subsets_at_most
from verify.stats.rational import MAX_BITS, Number, TooMuchWork, scaled, whole


class PValue(NamedTuple):
    p: Fraction
    exact: bool
    draws: int | None = None
    seed: int | None = None


class Null(NamedTuple):
    bins: list[tuple[Fraction, Fraction, Fraction]]
    exact: bool


def sign_flip(differences: Iterable[Number], alternative: str = "greater") -> PValue:
    """The paired test: the share of sign patterns whose sum is at least as extreme."""
    integers, _ = _reduced(scaled(differences)[0])
    weights = sorted(abs(x) for x in integers if x)
    total, observed = sum(weights), sum(x for x in integers if x > 0)
    low, high = _tails(observed, Fraction(total, 2), total, alternative)
    # By symmetry, as many subsets reach `high` as stay within total - high.
    bound = max(low, total - high)
    if counts := subsets_at_most(weights, [bound]):
        sides = 2 if alternative == "two-sided" else 1
        return PValue(min(Fraction(1), Fraction(sides * counts[0], 1 << len(weights))), True)
    from verify.stats.sampling import subset_sums

    return _estimate(subset_sums(weights), low, high)


def permutation(a: Iterable[Number], b: Iterable[Number], alternative: str = "greater") -> PValue:
    """The two-sample test of mean(a) - mean(b), ties included."""
    first, second = ([Fraction(x, scale) for x in xs] for xs, scale in map(scaled, (a, b)))
    if (n := len(first) + len(second)) > 50_000:
        raise TooMuchWork("A permutation test takes at most 50,000 values.")
    k = min(len(first), len(second))
    pooled, _ = scaled(first + second if len(first) == k else [-x for x in second + first])
    least = min(pooled)
    pooled, _ = _reduced([x - least for x in pooled])
    values = sorted(pooled)
    low, high = _tails(sum(pooled[:k]), Fraction(k * sum(values), n), sum(values[-k:]), alternative)
    if counts := choices_at_most(values, k, [low, high - 1]):
        return PValue(min(Fraction(1), 1 + Fraction(counts[0] - counts[1], comb(n, k))), True)
    from verify.stats.sampling import choice_sums

    return _estimate(choice_sums(values, k), low, high)


def sign_flip_null(differences: Iterable[Number], bins: int) -> Null:
    """Equal bins over every possible mean. A mean on an inner edge gives half to each side."""
    if (bins := whole(bins, "The number of bins", 1)) > 1000:
        raise TooMuchWork("A distribution has at most 1,000 bins.")
    integers, scale = scaled(differences)
    integers, factor = _reduced(integers)
    weights = sorted(abs(x) for x in integers if x)
    if not (total := sum(weights)):
        return Null([(Fraction(0), Fraction(0), Fraction(1))], True)
    edges = [Fraction(i * total, bins) for i in range(1, bins)]
    bounds = [total] + [bound for edge in edges for bound in (ceil(edge) - 1, floor(edge))]
    counts = subsets_at_most(weights, bounds, queries=2 * bins)
    counted = counts is not None
    if counts is None:
        from verify.stats.sampling import subset_sums

        sums = subset_sums(weights)
        sums = sorted(sums + [total - x for x in sums])
        counts = [bisect_right(sums, bound) for bound in bounds]
    inner = zip(counts[1::2], counts[2::2], strict=True)
    below = [Fraction(0), *(Fraction(x + y, 2 * counts[0]) for x, y in inner), Fraction(1)]
    step = Fraction(total * factor, len(integers) * scale * bins)
    ends = [(2 * i - bins) * step for i in range(bins + 1)]
    return Null([(ends[i], ends[i + 1], below[i + 1] - below[i]) for i in range(bins)], counted)


def _reduced(integers: list[int]) -> tuple[list[int], int]:
    if max(map(abs, integers)).bit_length() > MAX_BITS:
        raise TooMuchWork("These values have too many digits to test.")
    factor = gcd(*integers) or 1
    return [x // factor for x in integers], factor


def _tails(observed: int, centre: Fraction, most: int, alternative: str) -> tuple[int, int]:
    """A sum in 0..most is extreme when it is at most the first number or at least the second."""
    if alternative == "greater":
        return -1, observed
    if alternative == "less":
        return observed, most + 1
    if alternative != "two-sided":
        raise ValueError("The alternative must be greater, less or two-sided.")
    return floor(centre - abs(observed - centre)), ceil(centre + abs(observed - centre))


def _estimate(sums: list[int], low: int, high: int) -> PValue:
    from verify.stats.sampling import SEED

    extreme = sum(x <= low or x >= high for x in sums)
    return PValue(Fraction(extreme + 1, len(sums) + 1), False, len(sums), SEED)

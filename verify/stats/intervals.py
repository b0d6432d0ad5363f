"""Confidence intervals."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from statistics import NormalDist
from typing import NamedTuple

from verify.stats import rational
from verify.stats.rational import Number, TooMuchWork, exact, probability, scaled, to_float, whole


class Interval(NamedTuple):
    low: float
    high: float


class Bootstrap(NamedTuple):
    low: Fraction
    high: Fraction
    draws: int


def normal_quantile(p: Fraction) -> Fraction:
    """Taken from the nearer tail, where a float keeps its precision."""
    if not (tail := float(min(p, 1 - p))):
        raise TooMuchWork("The probability is too close to 0 or 1.")
    z = Fraction(NormalDist().inv_cdf(tail))
    return z if 2 * p < 1 else -z


def _tail(confidence: Number) -> Fraction:
    return (1 - probability(confidence, "The confidence")) / 2


def wilson(k: int, n: int, confidence: Number = 0.95) -> Interval:
    k, n = whole(k, "The number of successes", 0), whole(n, "The number of trials", 1)
    if k > n:
        raise ValueError("There cannot be more successes than trials.")
    z = -normal_quantile(_tail(confidence))
    upper = k + z * z / 2 + z * Fraction(rational.sqrt(Fraction(k * (n - k), n) + z * z / 4))
    # The low end comes from the product of the two roots, which avoids a cancellation.
    low = float(k * k / (n * upper)) if k else 0.0
    return Interval(low, min(1.0, float(upper / (n + z * z))) if k < n else 1.0)


def student_interval(mean: Number, se: Number, n: int, confidence: Number = 0.95) -> Interval:
    from scipy.special import stdtrit

    freedom = to_float(Fraction(whole(n, "The number of values", 2) - 1))
    if exact(se) < 0:
        raise ValueError("A standard error cannot be negative.")
    if (tail := float(_tail(confidence))) < 1e-100:
        raise TooMuchWork("The confidence is too close to 1.")
    margin = -Fraction(float(stdtrit(freedom, tail))) * exact(se)
    return Interval(to_float(exact(mean) - margin), to_float(exact(mean) + margin))


def bootstrap(
    strata: Iterable[Iterable[Number]], statistic: str = "mean", confidence: Number = 0.95
) -> Bootstrap:
    """Resample within each stratum, and take the statistic of the pooled values."""
    from verify.stats.sampling import resampled_sums

    if not (rank := int(10_000 * _tail(confidence))):
        raise ValueError("A bootstrap's confidence can be at most 0.9998.")
    groups = [[Fraction(x, scale) for x in xs] for xs, scale in map(scaled, strata)]
    pooled, scale = scaled(x for group in groups for x in group)
    if (n := len(pooled)) > 50_000:
        raise TooMuchWork("A bootstrap takes at most 50,000 values.")
    cut, least = rational.trimmed(statistic, n), min(pooled)
    shifted = (x - least for x in pooled)
    sums = sorted(resampled_sums(sorted(sorted(islice(shifted, len(g))) for g in groups), cut))
    low, high = ((Fraction(sums[i], n - 2 * cut) + least) / scale for i in (rank - 1, -rank))
    return Bootstrap(low, high, len(sums))

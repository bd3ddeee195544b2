"""Estimates with 95% intervals."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

_Z = statistics.NormalDist().inv_cdf(0.975)
# Student's 97.5% quantiles, for 1 to 10 degrees of freedom.
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None
    n: int


def proportion(hits: int, total: int) -> Estimate | None:
    """A proportion with Wilson's interval, which is also valid for few cases and at 0% and 100%."""
    if not total:
        return None
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    low = centre - margin if hits else 0
    high = centre + margin if hits < total else 1
    return Estimate(hits / total, low, high, total)


def mean(values: Sequence[float], bound: float = math.inf) -> Estimate | None:
    """A mean with Student's interval, kept within ±`bound`. Values that do not vary give no interval."""
    if not values:
        return None
    centre, n = statistics.fmean(values), len(values)
    if n == 1 or (spread := statistics.stdev(values)) < 1e-12:
        return Estimate(centre, None, None, n)
    margin = t_quantile(n - 1) * spread / math.sqrt(n)
    return Estimate(centre, max(centre - margin, -bound), min(centre + margin, bound), n)


def sign_test(better: int, worse: int) -> float:
    """The two-sided p-value: how often chance alone would give changes at least this one-sided."""
    changes = better + worse
    tail = sum(math.comb(changes, k) for k in range(min(better, worse) + 1))
    return min(1.0, 2 * tail / int(2**changes))


def t_quantile(degrees: int) -> float:
    """The 97.5% quantile of Student's t distribution with these degrees of freedom."""
    if degrees <= len(_T):
        return _T[degrees - 1]
    # The Cornish-Fisher expansion, which from here on is within 0.003.
    return _Z + (_Z**3 + _Z) / (4 * degrees) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * degrees**2)

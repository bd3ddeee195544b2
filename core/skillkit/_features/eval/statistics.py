"""Estimates with 95% intervals."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

_Z = statistics.NormalDist().inv_cdf(0.975)
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None
    n: int


def proportion(hits: int, total: int) -> Estimate | None:
    """With Wilson's interval, which stays honest for few cases and at 0% and 100%."""
    if not total:
        return None
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(hits / total, centre - reach if hits else 0, centre + reach if hits < total else 1, total)


def mean(values: Sequence[float], bound: float = math.inf) -> Estimate | None:
    """With Student's interval, kept within ±`bound`. It needs values that vary."""
    if not values:
        return None
    centre, n = statistics.fmean(values), len(values)
    if n == 1 or (spread := statistics.stdev(values)) < 1e-12:
        return Estimate(centre, None, None, n)
    reach = _t(n - 1) * spread / math.sqrt(n)
    return Estimate(centre, max(centre - reach, -bound), min(centre + reach, bound), n)


def sign_test(better: int, worse: int) -> float:
    """How often chance alone would give changes at least this one-sided."""
    changes = better + worse
    tail = sum(math.comb(changes, k) for k in range(min(better, worse) + 1))
    return min(1.0, 2 * tail / (1 << changes))


def _t(freedom: int) -> float:
    if freedom <= len(_T):
        return _T[freedom - 1]
    # The Cornish-Fisher expansion, which from here on is within 0.003.
    return _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)

"""The noise-corrected score, equation by equation as Coscia prints it, in exact arithmetic."""

import math
from decimal import Decimal
from fractions import Fraction


def exact_z(n, a, b, total, denominator="deviation"):
    n, a, b, total = map(Fraction, (n, a, b, total))
    kappa = total / (a * b)
    lift = (kappa * n - 1) / (kappa * n + 1)
    if lift == 0:
        return 0.0
    slope = kappa + n * (1 / (a * b) - total * (a + b) / (a * b) ** 2)
    if slope == 0:
        return math.copysign(math.inf, lift)
    mean = a * b / total**2
    spread = a * b * (total - a) * (total - b) / (total**4 * (total - 1))
    alpha = mean**2 / spread * (1 - mean) - mean
    beta = mean * ((1 - mean) ** 2 / spread + 1) - 1
    chance = (n + alpha) / (total + alpha + beta)
    variance = total * chance * (1 - chance) * (2 * slope / (kappa * n + 1) ** 2) ** 2
    if denominator == "variance":
        return float(lift / variance)
    return float(_decimal(lift) / _decimal(variance).sqrt())


def _decimal(fraction):
    return Decimal(fraction.numerator) / Decimal(fraction.denominator)

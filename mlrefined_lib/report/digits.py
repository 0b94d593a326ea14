"""Numbers as a report writes them: in full, and with no more digits than mean something."""

import math

from ..core.tables import Digits


def rounded(value: float, digits: int = 3) -> Digits:
    """To a few significant digits, for reading.

    >>> rounded(1.261e9), rounded(0.000123456), rounded(54.98), rounded(999.9)
    ('1,260,000,000', '0.000123', '55.0', '1,000')
    """
    text = f"{value:.{digits - 1}e}"
    if value == 0 or not 1e-12 < abs(value) < 1e18:
        return Digits(text if value else "0")
    return Digits(f"{float(text):,.{max(digits - 1 - int(text.partition('e')[2]), 0)}f}")


def within(value: float, tolerance: float) -> Digits:
    """With just enough digits to be right within `tolerance`, for calculating with.

    >>> within(45123.456, 0.02), within(2.5, 1e-6), within(-1e-9, 1e-3)
    ('45123.46', '2.5', '0')
    """
    if tolerance > 0:
        value = round(float(value), -math.floor(math.log10(tolerance)))
    text = repr(float(value) + 0.0)
    if 1e-12 < abs(value) < 1e-4:
        mantissa, _, power = text.partition("e")
        text = f"{value:.{len(mantissa.strip('-').replace('.', '')) - 1 - int(power)}f}"
    return Digits(text.removesuffix(".0"))


def interval(estimate: float, low: float, high: float) -> list[Digits]:
    """An estimate and its bounds, with the digits that the width between them supports.

    >>> interval(-0.99961, -1.00021, -0.99902), interval(7.0, -math.inf, math.inf)
    (['-0.99961', '-1.00021', '-0.99902'], ['unknown', '', ''])
    """
    if not math.isfinite(high - low):
        return [Digits("unknown"), Digits(""), Digits("")]
    tolerance = max((high - low) / 100, 1e-9 * abs(estimate))
    return [within(value, tolerance) for value in (estimate, low, high)]

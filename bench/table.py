"""The cells of the table in docs/performance.md."""

import statistics
from collections.abc import Iterator, Sequence

from method import Samples

Row = tuple[str, str, str, str, str, str]
Rows = Iterator[Row]

HEADING = ("name", "work", "pmustat", "against", "ratio (quartiles)", "target", "result")
UNITS = {"s": 1, "ms": 1e3, "µs": 1e6, "ns": 1e9, "MB": 1e-6, "%": 100,
         "instructions": 1}


def line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def digits(value: float) -> str:
    if abs(value) < 1e-3:
        return "0"
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def figure(values: Sequence[float], unit: str) -> str:
    return f"{digits(statistics.median(values) * UNITS[unit])} {unit}".replace(" %", "%")


def spread(values: Sequence[float]) -> str:
    """The median, then the first and third quartiles of several values."""
    text = digits(statistics.median(values))
    if len(values) == 1:
        return text
    low, _, high = statistics.quantiles(values, method="inclusive")
    return f"{text} ({digits(low)} to {digits(high)})"


def result(met: bool) -> str:
    return "met" if met else "**missed**"


def against_peer(work: str, samples: Samples, peer: str, unit: str, most: float | None = None,
                 ours: str = "pmustat") -> Row:
    """Ours over the peer's, round by round. With no `most` there is no target."""
    ratios = [mine / theirs for mine, theirs in zip(samples[ours], samples[peer], strict=True)]
    return (work, figure(samples[ours], unit), f"{peer}: {figure(samples[peer], unit)}",
            spread(ratios), "" if most is None else f"≤ {most:g}",
            "" if most is None else result(statistics.median(ratios) <= most))


def against_bound(work: str, samples: Samples, bound: float, unit: str) -> Row:
    """Ours over a fixed figure, with any peers beside it."""
    ratios = [value * UNITS[unit] / bound for value in samples["pmustat"]]
    ratio = statistics.median(ratios)
    against = [f"{bound:g} {unit}".replace(" %", "%")]
    against += [f"{name}: {figure(values, unit)}"
                for name, values in samples.items() if name != "pmustat"]
    return (work, figure(samples["pmustat"], unit), "; ".join(against), spread(ratios),
            "≤ 1", result(ratio <= 1))

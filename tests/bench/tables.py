"""Prints the benchmarks' figures as Markdown tables."""


def amount(value, unit):
    if unit != "s":
        return f"{value:,.0f} {unit}"
    if value >= 10:
        return f"{value:.1f} s"
    return f"{value:.2f} s" if value >= 0.2 else f"{value * 1000:.1f} ms"


def ratio(numerator, denominator):
    """To two digits, since runs differ by more than a third would show."""
    rounded = float(f"{numerator / denominator:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"


def cells(*texts):
    print("| " + " | ".join(texts) + " |", flush=True)


def table(*headings):
    print()
    cells(*headings)
    cells("---", *["---:"] * (len(headings) - 1))


def row(title, ours, other, unit="s"):
    cells(title, amount(ours, unit), *((amount(other, unit), ratio(other, ours)) if other else ("skipped", "")))

#!/usr/bin/env python3
"""Writes known counts as perf stat prints them, damages some lines, and reads them back.

Usage: damage-pastes.py SEED TRIALS. It fails where a count that is wrong is marked exact, where a
count is dropped without a word, and where an undamaged file is doubted.
"""
import itertools
import json
import random
import subprocess
import sys

AGGREGATIONS = {
    "total": [None],
    "cpu": ["CPU0", "CPU1", "CPU2"],
    "core": ["S0-D0-C0", "S0-D0-C1"],
    "socket": ["S0", "S1"],
    "thread": ["app-101", "worker-102"],
}
WITH_CPU_COUNT = ("core", "socket")


def make_counts(rng):
    """Gives (event, value, figure, figure's unit), with the figures that perf works out."""
    msec = rng.randint(20000, 99999) / 100
    cycles = int(msec * 1e6 * rng.uniform(1, 4))
    instructions = int(cycles * rng.uniform(0.4, 4))
    branches = int(instructions * rng.uniform(0.05, 0.2))
    misses = int(branches * rng.uniform(0.01, 0.1))
    faults = rng.randint(2000, 90000)
    rate, unit = branches / msec / 1e3, "M/sec"
    if rate >= 1000:
        rate, unit = rate / 1000, "G/sec"
    return [
        ("task-clock", msec, f"{msec / 1000:.3f}", "CPUs utilized"),
        ("page-faults", faults, f"{faults / msec:.3f}", "K/sec"),
        ("cycles", cycles, f"{cycles / msec / 1e6:.3f}", "GHz"),
        ("instructions", instructions, f"{instructions / cycles:.2f}", "insn per cycle"),
        ("branches", branches, f"{rate:.3f}", unit),
        ("branch-misses", misses, f"{100 * misses / branches:.2f}", "of all branches"),
    ]


def spell(layout, event, value):
    if layout == "json":
        return f"{value:.6f}"
    grouping = "," if layout == "text" else ""
    return format(value, grouping + (".2f" if event == "task-clock" else "d"))


def damage(rng, count):
    whole = len(count.split(".")[0])
    at = rng.choice([i for i in range(whole) if count[i].isdigit()])
    return rng.choice([
        count[:at] + count[at + 1:],
        count[:at] + count[at] + count[at:],
        str(rng.randint(1, 999)) + count,
        count[:at] + "x" + count[at + 1:],
        "done" + count,
    ])


def print_row(layout, time, kind, label, count, row, run_ns):
    event, _, figure, figure_unit = row
    unit = "msec" if event == "task-clock" else ""
    cpus = ["2"] if kind in WITH_CPU_COUNT else []
    head = ([f"{time:16.9f}"] if time else []) + ([label] if label else []) + cpus
    if layout == "csv":
        return ",".join(head + [count, unit, event, str(run_ns), "100.00", figure, figure_unit])
    if layout == "text":
        gap = "% " if figure_unit == "of all branches" else " "
        return f"{' '.join(head)} {count:>18} {unit:4} {event:32} # {figure:>8}{gap}{figure_unit}"
    members = [f'"interval" : {time:.9f}'] if time else []
    if label:
        members.append(f'"{kind}" : "{label.removeprefix("CPU")}"')
    members += ['"aggregate-number" : 2'] * len(cpus)
    return "{" + ", ".join(members + [
        f'"counter-value" : "{count}"', f'"unit" : "{unit}"', f'"event" : "{event}"',
        f'"event-runtime" : {run_ns}', '"pcnt-running" : 100.00', f'"metric-value" : {figure}',
        f'"metric-unit" : "{figure_unit}"']) + "}"


def make_paste(rng, layout, kind, times, damaged_lines):
    """Gives the text, and the true counts by (time, scope, event)."""
    rows = [(time, label, counts, row) for time in times for label in AGGREGATIONS[kind]
            for counts in [make_counts(rng)] for row in counts]
    victims = rng.sample(range(len(rows)), damaged_lines)
    lines, truth = [], {}
    for i, (time, label, counts, row) in enumerate(rows):
        count = spell(layout, *row[:2])
        lines.append(print_row(layout, time, kind, label, damage(rng, count) if i in victims
                               else count, row, round(counts[0][1] * 1e6)))
        for key in {(t, s, row[0]) for t in (time, None) for s in (label or "total", "total")}:
            truth[key] = truth.get(key, 0) + row[1]
    if layout == "text" and times == [None]:
        lines = [" Performance counter stats for 'app':", "", *lines, "",
                 "       1.000000000 seconds time elapsed"]
    return "\n".join(lines) + "\n", truth


def find_faults(text, truth, is_damaged):
    run = subprocess.run(["pmustat", "report", "--format", "json", "-"], input=text,
                         capture_output=True, text=True, check=False)
    if run.returncode:
        return [] if is_damaged and run.returncode == 2 and run.stderr else [run.stderr]
    report = json.loads(run.stdout)
    faults, seen = [], set()
    for row in report["events"]:
        key = (row["time"], row["scope"], row["name"])
        seen.add(key)
        is_right = key in truth and abs((row["value"] or 0) - truth[key]) < 1e-3
        if (row["trust"] == "exact" and not is_right) or (not is_damaged and row["trust"] != "exact"):
            faults.append(f"{key}: {row['value']}, {row['trust']}; the count was {truth.get(key)}")
    if set(truth) - seen and not (is_damaged and any("line " in note for note in report["notes"])):
        faults.append(f"dropped without a word: {set(truth) - seen}")
    return faults


def main():
    rng = random.Random(int(sys.argv[1]))
    cases = itertools.product(range(int(sys.argv[2])), ["text", "csv", "json"], AGGREGATIONS,
                              [[None], [1.0, 2.0, 3.0]])
    failures = files = 0
    for trial, layout, kind, times in cases:
        damaged_lines = min(trial, 1)
        text, truth = make_paste(rng, layout, kind, times, damaged_lines)
        faults = find_faults(text, truth, damaged_lines > 0)
        files += 1
        failures += bool(faults)
        if faults:
            print(f"{layout}, by {kind}, at {times}:", *faults, text if failures < 3 else "", sep="\n")
    print(f"{failures} of {files} files were misread")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())

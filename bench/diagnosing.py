"""What it costs to say why a program is slow, and where."""

import json
import re
from pathlib import Path

from method import Command, column, cpu_time, rounds, run, time_and_memory, wall_time
from programs import ROOT, built, pmustat
from table import Rows, against_bound, against_peer

DEFAULT_EVENTS = ("task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,"
                  "branches,branch-misses")


def own_share(command: Command) -> float:
    """Of one CPU: all the CPU time, less what pmustat says that its command used."""
    used = cpu_time([pmustat(), "stat", "--format", "json", "--", *command])
    report = json.loads(Path("report.txt").read_bytes())
    return float((used - report["user"] - report["system"]) / report["elapsed"])


def breakdown() -> Rows:
    spend = built("native", "tests/programs/spend-time")
    one: dict[str, Command] = {"pmustat": [spend, "user", "1000"]}
    yield against_bound("our CPU time over one second, with the time breakdown",
                        rounds(7, one, own_share), 1, "%")
    many: dict[str, Command] = {"pmustat": [spend, "sleep", "10000", "1000"]}
    yield against_bound("the same over ten seconds, with 1,000 threads that wake often",
                        rounds(1, many, own_share), 3, "%")
    starts: dict[str, Command] = {"pmustat": [pmustat(), "stat", "true"],
                                  "without": [pmustat(), "stat", "-e", DEFAULT_EVENTS, "true"]}
    yield against_peer("`stat true`, with the breakdown", rounds(21, starts, wall_time(30)),
                       "without", "ms")


def three_functions() -> str:
    run("cc", "-O2", "-g", "-pthread", "-o", "three", ROOT / "tests/programs/three-functions.c")
    return "./three"


def simulate() -> Rows:
    work = [three_functions(), "1000"]
    contenders: dict[str, Command] = {
        "pmustat": [pmustat(), "stat", "--simulate", "--", *work],
        "Callgrind": ["valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out", *work],
    }
    yield against_peer("`stat --simulate`", rounds(7, contenders, wall_time(1)), "Callgrind", "s",
                       1.1)


def perf_record(frequency: int, *work: str) -> list[str]:
    return ["perf", "record", "-q", "--no-buildid-cache", "-e", "cpu-clock", "-F", str(frequency),
            "-o", "perf.data", "--", *work]


def our_profile(frequency: int, *work: str) -> list[str | Path]:
    return [pmustat(), "profile", "-e", "cpu-clock", "-F", str(frequency), "--by", "line", *work]


PERF_LINES = ["perf", "report", "--stdio", "--sort", "srcline"]


def profile() -> Rows:
    def overhead(steps: list[Command]) -> float:
        """The workload says what it used itself."""
        used = sum(cpu_time(step) for step in steps)
        return used - float(Path("own.txt").read_text(encoding="ascii"))

    work = [three_functions(), "2000", "timed"]
    steps: dict[str, list[Command]] = {"pmustat": [our_profile(3997, *work)],
                                       "perf": [perf_record(3997, *work), PERF_LINES]}
    yield against_peer("CPU time from a short command to its table of lines",
                       rounds(7, steps, overhead), "perf", "ms", 0.1)

    def workload_time(command: Command) -> float:
        cpu_time(command)
        return float(Path("own.txt").read_text(encoding="ascii"))

    work[1] = "8000"
    tools: dict[str, Command] = {"pmustat": our_profile(3997, *work),
                                 "perf": perf_record(3997, *work), "alone": work}
    yield against_peer("the workload's own CPU time", rounds(9, tools, workload_time), "perf", "ms",
                       1.01)


def million_samples() -> Rows:
    limit = int(Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text(encoding="ascii"))
    frequency = min(40_000, limit // 2)
    work = ["timeout", "--foreground", str(550_000 // frequency), three_functions(), "9999999",
            "threads"]
    quietly = ["sh", "-c", '"$@"; true', "sh", *work]
    run("perf", "stat", "-i", "-x,", "-o", "own.csv", "-e", "task-clock",
        *our_profile(frequency, "-o", "lines.txt", "--", *quietly))
    seconds = float(Path("own.csv").read_text(encoding="ascii").split("\n")[2].split(",")[0]) / 1e3
    found = re.search(r"from ([\d,]+)\s+samples", Path("lines.txt").read_text(encoding="utf-8"))
    yield against_bound(f"our CPU time for {found[1] if found else 0} samples, by line",
                        {"pmustat": [seconds]}, 2, "s")
    cpu_time(perf_record(frequency, *quietly))
    contenders: dict[str, Command] = {"pmustat": our_profile(frequency, "--", *quietly),
                                      "perf report": ["perf", "report", "-i", "perf.data", "--stdio"]}
    yield against_peer("its peak memory, against perf's by function",
                       column(rounds(1, contenders, time_and_memory), 1), "perf report", "MB", 0.5)

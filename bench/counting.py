"""What it costs to count."""

import itertools
import json
import os
import re
import shutil
import sys
from pathlib import Path

from method import (Command, Samples, background, column, cpu_time, rounds, run, run_times,
                    time_and_memory, wall_time)
from programs import (ROOT, built, every_tool, floor, floor_events, in_n2_guest, perfs, pmustat)
from table import Rows, against_bound, against_peer

STAT_TRUE = ("stat", "-e", floor_events(3), "/bin/true")


def floor_true() -> Command:
    return [floor(), "3", "/bin/true"]


def start_static() -> Rows:
    static: Command = [built("x86_64"), *STAT_TRUE]
    on_musl: Command = [built("x86_64", "bench/floor"), *floor_true()[1:]]
    contenders = {"pmustat": static, "floor": floor_true(), "floor on musl": on_musl}
    times = rounds(41, contenders, wall_time(40))
    yield against_peer("`stat` of `true`, 3 events, static build", times, "floor", "ms", 1.2)
    yield against_peer("the same", times, "floor on musl", "ms")


def start() -> Rows:
    times = rounds(15, every_tool(*STAT_TRUE), wall_time(15))
    yield against_peer("the same, default build", times, "Debian's perf", "ms", 1 / 5)
    yield against_peer("the same", times, "lean perf", "ms", 1)


def memory() -> Rows:
    contenders = {**every_tool(*STAT_TRUE), "floor": floor_true()}
    peaks = column(rounds(15, contenders, time_and_memory), 1)
    yield against_peer("its peak memory", peaks, "Debian's perf", "MB")
    static: dict[str, Command] = {"pmustat": [built("x86_64"), *STAT_TRUE]}
    yield against_bound("the same, static build", column(rounds(15, static, time_and_memory), 1), 2,
                        "MB")


def repeat() -> Rows:
    def total(job: tuple[Command, int]) -> float:
        return sum(run_times(*job))

    repeated: Command = [pmustat(), "stat", "-r", "100", *STAT_TRUE[1:]]
    jobs = {"pmustat": (repeated, 1), "100 floor runs": (floor_true(), 100)}
    yield against_peer("`-r 100 true`", rounds(15, jobs, total), "100 floor runs", "ms", 1.2)


def tick_contenders(milliseconds: int, events: int) -> dict[str, tuple[Command, Command]]:
    """For each: a second of ticks, and a run that only starts and ends."""

    def lines(ticks: int, period: int) -> dict[str, Command]:
        stat = ["stat", "-a", "-I", str(period), "--interval-count", str(ticks), "-e"]
        ours: Command = [pmustat(), *stat, floor_events(events)]
        at_best = ["{" + floor_events(events) + "}", "-o", "report.txt"]
        return {"pmustat": ours, "-x": [*ours, "-x,"],
                **{name: [perf, *stat, *at_best] for name, perf in perfs().items()}}

    full, idle = lines(1000 // milliseconds, milliseconds), lines(1, 1)
    return {**{name: (full[name], idle[name]) for name in full},
            "floor": ([floor(), "-I", str(milliseconds), str(events), "1"],
                      [floor(), "-I", "2000", str(events), "1"])}


def tick_times() -> list[float]:
    report = Path("report.txt").read_text(encoding="utf-8")
    return sorted({float(time) for time in re.findall(r"^ *(\d+\.\d{3,9})\b", report, re.M)})


def tick_cost(commands: tuple[Command, Command]) -> float:
    idle, idle_ticks = cpu_time(commands[1]), len(tick_times())
    return (cpu_time(commands[0]) - idle) / (len(tick_times()) - idle_ticks)


def tick() -> Rows:
    for events in (8, 64):
        costs = rounds(15, tick_contenders(10, events), tick_cost)
        yield against_peer(f"CPU time of a tick, `-a -I 10`, {events} events", costs, "floor",
                           "µs", 1.25)
        for perf in perfs():
            yield against_peer("the same", costs, perf, "µs")
        yield against_peer("the same with `-x,`", costs, "floor", "µs", 1.25, ours="-x")


def drift() -> Rows:
    for milliseconds in (1, 10):
        def excess(command: Command, period: float = milliseconds / 1e3) -> float:
            cpu_time(command)
            times = tick_times()
            return abs(times[-1] / len(times) / period - 1)

        lines = tick_contenders(milliseconds, 8)
        contenders = {"pmustat": lines["-x"][0],
                      **{name: lines[name][0] for name in ("floor", "lean perf")}}
        yield against_bound(f"drift at `-I {milliseconds}`", rounds(5, contenders, excess), 0.1,
                            "%")


def attach() -> Rows:
    with background(built("native", "tests/programs/many-threads"), "idle", "5000") as pid:
        contenders = every_tool("stat", "-e", floor_events(3), "-p", str(pid), "/bin/true")
        times = rounds(7, contenders, wall_time(2))
    yield against_peer("attach to 5,000 threads, 3 events", times, "Debian's perf", "ms", 1)
    yield against_peer("the same", times, "lean perf", "ms", 1)


def count_in_guest(lines: dict[str, str], *targets: str) -> Samples:
    """Each line starts its output with a count of instructions."""
    repeats = 41
    # The shell would tell the workload its parent's name, and the names differ in length.
    script = "".join(f"env -u _ {line} 2>out; echo {index} $(head -1 out);"
                     for index, line in enumerate(lines.values()))
    output = in_n2_guest(f"for round in $(seq {repeats}); do {script} done", "pmustat", *targets)
    counts = {name: [float(count) for count in re.findall(rf"^{index} (\d+)", output, re.M)]
              for index, name in enumerate(lines)}
    if any(len(found) != repeats for found in counts.values()):
        sys.exit(f"bench: the guest did not count:\n{output[:2000]}")
    return counts


def disturbance() -> Rows:
    counts = count_in_guest({"pmustat": "pmustat stat -x, -e instructions /files/counted-loop 0",
                             "floor": "floor-instructions 1 /files/counted-loop 0"},
                            "bench/floor-instructions", "tests/programs/counted-loop")
    yield against_peer("what an empty workload counts, kernel included, in the N2 guest", counts,
                       "floor", "instructions", 1)


def topdown() -> Rows:
    own = "pmustat stat -x, -e instructions --no-inherit pmustat stat -o /dev/null"
    counts = count_in_guest({"pmustat": f"{own} -M TopdownL1 true",
                             "`-e cycles`": f"{own} -e cycles true"})
    yield against_peer("our own work for `stat -M TopdownL1 true`, in the N2 guest", counts,
                       "`-e cycles`", "instructions", 2)


def size() -> Rows:
    for build, triplet in (("x86_64", "x86_64-linux-gnu"), ("arm64", "aarch64-linux-gnu"),
                           ("armhf", "arm-linux-gnueabihf"), ("ppc64le", "powerpc64le-linux-gnu")):
        program = built(build)
        run(f"{triplet}-strip", "-o", "stripped", program)
        yield against_bound(f"static binary, stripped, {build}",
                            {"pmustat": [os.path.getsize("stripped")]}, 2, "MB")


def write_large_machine(cpu_count: int) -> Path:
    """The captured N2, with more CPUs."""
    sysroot = Path(f"n2-{cpu_count}")
    shutil.copytree(ROOT / "tests/machines/n2-r0p3", sysroot)
    cpus = sysroot / "sys/devices/system/cpu"
    for cpu in range(1, cpu_count):
        shutil.copytree(cpus / "cpu0/regs", cpus / f"cpu{cpu}/regs")
    for listed in (cpus / "online", *sysroot.glob("sys/bus/event_source/devices/*/cpus")):
        listed.write_text(f"0-{cpu_count - 1}\n", encoding="ascii")
    return sysroot


def many_cpus() -> Rows:
    names = ["l1d_cache", "l1i_cache", "l2d_cache", "l1d_tlb", "l1i_tlb", "l2d_tlb", "br_pred",
             "br_retired", "op_spec", "op_retired", "mem_access"]
    metrics = [{"MetricName": f"{top}_per_{bottom}", "MetricExpr": f"{top} / {bottom}",
                "MetricGroup": "Bench"} for top, bottom in itertools.permutations(names, 2)]
    Path("metrics.json").write_text(json.dumps(metrics[:100]), encoding="ascii")
    sysroots = {"pmustat": write_large_machine(512), "52 CPUs": write_large_machine(52)}
    for breakdown, work in (("-a", "a tick on 512 simulated CPUs, 100 metrics"),
                            ("-aA", "the same, with rows for each CPU")):
        def cost(sysroot: Path, option: str = breakdown) -> float:
            return float(run(built("native", "bench/tick-cost"), "20", option, "-x,", "--sysroot",
                             sysroot, "--catalog", "metrics.json", "-M", "Bench")) / 1e9

        yield against_peer(work, rounds(9, sysroots, cost), "52 CPUs", "µs", 12)


def region() -> Rows:
    def cost(contender: str) -> float:
        return float(run(built("native", "bench/region-cost"), contender, "20000")) / 1e9

    costs = rounds(15, {"pmustat": "pmustat", "two group reads": "reads", "PAPI": "papi"}, cost)
    yield against_peer("`pmustat_begin` and `pmustat_end`, 3 events", costs, "two group reads",
                       "ns", 1.15)
    yield against_peer("the same, against `PAPI_start` and `PAPI_stop`", costs, "PAPI", "ns")

"""What catalogues, plans and reports cost."""

import contextlib
import json
import random
from pathlib import Path

from method import Command, column, cpu_time, rounds, time_and_memory, wall_time
from programs import (every_tool, floor_events, import_linux, in_n2_guest, linux_imported, pmustat)
from table import Rows, against_bound, against_peer


def list_events() -> Rows:
    with linux_imported():
        times = rounds(15, every_tool("list"), wall_time(5))
    yield against_peer("`list`, with Linux's catalogue imported", times, "Debian's perf", "ms",
                       1 / 10)
    yield against_peer("the same", times, "lean perf", "ms")


def catalog_import() -> Rows:
    with linux_imported():
        times = column(rounds(5, {"pmustat": import_linux()}, time_and_memory), 0)
    yield against_bound("importing Linux's catalogue", times, 3, "s")


def catalog_start() -> Rows:
    def start_up(imported: bool) -> float:
        with linux_imported() if imported else contextlib.nullcontext():
            return wall_time(30)([pmustat(), "stat", "/bin/true"])

    times = rounds(41, {"pmustat": True, "without": False}, start_up)
    yield against_peer("`stat true`, with it imported", times, "without", "ms", 1.05)


def plan() -> Rows:
    for machine in ("power10", "neoverse-n2-r0p0", "amdzen4"):
        line: Command = [pmustat(), "plan", "--catalog", "linux", "--machine", machine, "-M", "all"]
        with linux_imported():
            times = rounds(9, {"pmustat": line}, wall_time(3))
        yield against_bound(f"`plan` of all its metrics for `{machine}`", times, 50, "ms")


def many_events() -> Rows:
    def software(count: int) -> Command:
        return [pmustat(), "stat", *["-e", floor_events(100)] * (count // 100), "/bin/true"]

    def raw(count: int) -> Command:
        return [pmustat(), "plan", "--machine", "neoverse-n2-r0p3", "-e",
                ",".join(f"r{code:x}" for code in range(count))]

    for work, line in (("CPU time of `stat` with 10,000 software events", software),
                       ("CPU time of `plan` with 10,000 raw events", raw)):
        times = rounds(7, {"pmustat": line(10_000), "1,000": line(1_000)}, cpu_time)
        yield against_peer(work, times, "1,000", "ms", 12)


def write_interval_csv(path: Path, megabytes: int) -> None:
    """As `perf stat -x, -I 100` prints an N2's top-down and branch events."""
    rates = {"cpu_cycles": 3e8, "inst_retired": 4e8, "stall_slot_frontend": 3e8,
             "stall_slot_backend": 6e8, "stall_slot": 9e8, "op_spec": 6e8, "op_retired": 5e8,
             "br_mis_pred": 1e6}
    chance, time = random.Random(1), 0.0
    with path.open("w", encoding="ascii") as csv:
        size = 0
        while size < megabytes * 1e6:
            period = chance.uniform(0.1001, 0.1003)
            load, time = chance.uniform(0.5, 1), time + period
            size += csv.write("".join(
                f"{time:16.9f},{rate * load * chance.uniform(0.98, 1.02):.0f},,{event},"
                f"{period * 1e9:.0f},100.00,,\n" for event, rate in rates.items()))


def report() -> Rows:
    large, small = Path("large.csv"), Path("small.csv")
    write_interval_csv(large, 100)
    write_interval_csv(small, 10)
    line: Command = [pmustat(), "report", "--machine", "neoverse-n2-r0p3"]
    summed: Command = ["awk", "-F,", "{ sum += $2 } END { print sum }", large]
    usage = rounds(5, {"pmustat": [*line, large], "10 MB": [*line, small], "awk": summed},
                   time_and_memory)
    yield against_peer("`report` of 100 MB of interval CSV", column(usage, 0), "awk", "s", 1)
    yield against_peer("the same", column(usage, 0), "10 MB", "s", 12)
    yield against_peer("its peak memory", column(usage, 1), "10 MB", "MB", 1.1)


def write_threads_in_turn(path: Path, intervals: int) -> None:
    """As `perf stat -x, --per-thread -I 100` prints a pool whose threads come and go."""
    path.write_text(
        "".join(f"{tick / 10:.9f},worker-{thread},{1000 + thread},,{event},100000000,100.00,,\n"
                for tick in range(1, intervals + 1)
                for event in ("cycles", "instructions", "branches")
                for thread in range(tick, tick + 5)), encoding="ascii")


def report_threads() -> Rows:
    large, small = Path("large.csv"), Path("small.csv")
    write_threads_in_turn(large, 20_000)
    write_threads_in_turn(small, 2_000)
    line: Command = [pmustat(), "report"]
    usage = rounds(5, {"pmustat": [*line, large], "2,000": [*line, small]}, time_and_memory)
    yield against_peer("`report` of `--per-thread -I`, with 20,000 threads and intervals",
                       column(usage, 0), "2,000", "ms", 12)
    yield against_peer("its peak memory", column(usage, 1), "2,000", "MB", 12)


def many_scopes() -> Rows:
    names = ["cycles", "instructions", "branches", "branch-misses", "l1d_cache", "l1d_cache_refill",
             "l1i_cache", "l1i_cache_refill", "l2d_cache", "l2d_cache_refill", "stall_frontend",
             "stall_backend", "op_spec", "op_retired"]
    Path("threads.csv").write_text(
        "".join(f"worker-{thread},{10**7 // (index + 1) + thread},,{name},1000000,100.00,,\n"
                for index, name in enumerate(names) for thread in range(1, 10_001)),
        encoding="ascii")
    line: Command = [pmustat(), "report", "--machine", "neoverse-n2-r0p3", "threads.csv"]
    yield against_bound("peak memory of `report` on 10,000 threads of 14 events",
                        column(rounds(3, {"pmustat": line}, time_and_memory), 1), 60, "MB")


def write_ranks(count: int) -> list[Path]:
    """Copies of what `stat` records on an N2, each with its own rank, host and counts."""
    recorded = in_n2_guest(f"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE={count} pmustat stat"
                           " -o /dev/null --record rank.%r true && cat rank.0", "pmustat")
    header, frame, *rest = map(json.loads, recorded.splitlines())
    chance, paths = random.Random(1), [Path(f"run.{rank}.jsonl") for rank in range(count)]
    for rank, path in enumerate(paths):
        header.update(rank=rank, host=f"node{rank // 64}")
        samples = [[slot, site, round(raw * chance.uniform(0.9, 1.1)), *times]
                   for slot, site, raw, *times in frame["samples"]]
        path.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n"
                                for record in (header, {**frame, "samples": samples}, *rest)),
                        encoding="utf-8")
    return paths


def merge() -> Rows:
    line: Command = [pmustat(), "report", "--merge", *write_ranks(10_000)]
    usage = rounds(5, {"pmustat": line}, time_and_memory)
    yield against_bound("`report --merge` of 10,000 recordings", column(usage, 0), 5, "s")
    yield against_bound("its peak memory", column(usage, 1), 200, "MB")

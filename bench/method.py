"""How contenders are measured. docs/performance.md gives the reasons."""

import contextlib
import json
import os
import shlex
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

Command = Sequence[str | Path]
Samples = dict[str, list[float]]  # for each contender, a value from each round
Job = TypeVar("Job")
Result = TypeVar("Result")


def spell(command: Command) -> str:
    return shlex.join(map(str, command))


def run(*command: str | Path) -> str:
    """Gives the standard output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"bench: {spell(command):.300} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


@contextlib.contextmanager
def background(*command: str | Path) -> Iterator[int]:
    """Runs a command, from its first line of output to the end of the block. Gives its pid."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        try:
            if not child.stdout or not child.stdout.readline():
                sys.exit(f"bench: {spell(command)} did not start")
            yield child.pid
        finally:
            child.terminate()


def steal_ticks() -> int:
    with open("/proc/stat", encoding="ascii") as stat:
        return int(stat.readline().split()[8])


def rounds(count: int, contenders: Mapping[str, Job],
           measure: Callable[[Job], Result]) -> dict[str, list[Result]]:
    """Measures each contender once a round, in rotating order.

    It keeps the half of the rounds in which the hypervisor stole least, and any that tie."""
    names, results = list(contenders), []
    for index in range(count):
        shift, before = index % len(names), steal_ticks()
        values = {name: measure(contenders[name]) for name in names[shift:] + names[:shift]}
        results.append((steal_ticks() - before, values))
    limit = statistics.median_high(steal for steal, _ in results)
    return {name: [values[name] for steal, values in results if steal <= limit] for name in names}


def column(results: Mapping[str, Sequence[Sequence[float]]], index: int) -> Samples:
    """One of the values that a measure gives together."""
    return {name: [values[index] for values in taken] for name, taken in results.items()}


def run_times(command: Command, runs: int) -> list[float]:
    """The wall time of each of a burst of runs. All output goes to /dev/null."""
    run("hyperfine", "-N", "--style=none", "--warmup=1", f"--runs={runs}",
        "--export-json=times.json", spell(command))
    times: list[float] = json.loads(Path("times.json").read_bytes())["results"][0]["times"]
    return times


def wall_time(runs: int) -> Callable[[Command], float]:
    return lambda command: statistics.median(run_times(command, runs))


def cpu_time(command: Command) -> float:
    """User and system time of a command whose standard error goes to report.txt."""
    with open("report.txt", "wb") as report:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=report)
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"bench: {spell(command):.300} failed:\n{Path('report.txt').read_text()[-2000:]}")
    return float(usage.ru_utime + usage.ru_stime)


def time_and_memory(command: Command) -> tuple[float, float]:
    """Wall time to 10 ms, and peak RSS. A child of Python itself would inherit Python's peak."""
    done = subprocess.run(["time", "--format=%e %M", "--output=usage.txt", *command], text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(f"bench: {spell(command):.300} failed:\n{done.stderr}")
    seconds, kibibytes = Path("usage.txt").read_text(encoding="ascii").split()
    return float(seconds), int(kibibytes) * 1024

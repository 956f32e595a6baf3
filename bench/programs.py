"""The contenders, each built when a benchmark first asks for it."""

import contextlib
import functools
import itertools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from method import Command, run

ROOT = Path(__file__).resolve().parent.parent
FLOOR_EVENTS = ["task-clock", "page-faults", "context-switches", "cpu-migrations"]


@functools.cache
def built(build: str, target: str = "pmustat") -> Path:
    """`build` is one of the names that scripts/build takes."""
    path = ROOT / "build" / build / target
    if not path.exists():
        print(f"bench: building {path.relative_to(ROOT)}", file=sys.stderr)
    run(ROOT / "scripts/build", build, target)
    return path


def pmustat() -> Path:
    return built("native")


def floor() -> Path:
    return built("native", "bench/floor")


@functools.cache
def perfs() -> dict[str, str]:
    return {"Debian's perf": "perf", "lean perf": run(ROOT / "bench/lean-perf").strip()}


def every_tool(*arguments: str) -> dict[str, Command]:
    """The same command line for pmustat and each perf."""
    tools = {"pmustat": str(pmustat()), **perfs()}
    return {name: [tool, *arguments] for name, tool in tools.items()}


def floor_events(count: int) -> str:
    return ",".join(itertools.islice(itertools.cycle(FLOOR_EVENTS), count))


def import_linux() -> Command:
    tree = run(ROOT / "scripts/linux-source").strip()
    return [pmustat(), "catalog", "import", tree, "--name", "linux"]


@contextlib.contextmanager
def linux_imported() -> Iterator[None]:
    usual = os.environ["XDG_DATA_HOME"]
    os.environ["XDG_DATA_HOME"] = str(Path("with-linux").resolve())
    try:
        if not Path("with-linux").exists():
            run(*import_linux())
        yield
    finally:
        os.environ["XDG_DATA_HOME"] = usual


def in_n2_guest(script: str, *targets: str) -> str:
    files = [word for target in targets for word in ("--file", str(built("arm64", target)))]
    return run(ROOT / "tests/guest/guest-run", "n2-r0p3", *files, "--", script)

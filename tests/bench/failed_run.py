"""The part `failed_run` of speed.py: what a run in which every test fails costs a sweep, and the store."""
from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from speed import Bench

TESTS, RUNS, LATER_SWEEPS = 50_000, 40, 9
SWEEP = "fg-sweep --store store"
# A third of what version 0.1.0 took: 471 MB of memory, and 526 MB saved.
MOST_MEMORY, MOST_SAVED = 157, 175
# That version took 11 times as long as when the run had passed.
MOST_SLOWDOWN = 3.6


def word(number: int) -> str:
    """Letters that differ for each test. A signature would mask digits."""
    return (word(number // 20) if number >= 20 else "") + chr(ord("g") + number % 20)


def write_runs(name: str, runs: range, failing: bool) -> str:
    with open(name, "w", encoding="ascii") as out:
        out.write("run\ttime\ttest\tstatus\tmessage\n")
        for run in runs:
            for test in range(TESTS):
                result = f"fail\tAssertionError: no {word(test + 999)}" if failing else "pass\t"
                out.write(f"{run}\t{1_700_000_000 + run * 86400}\ttests.mod::test_{test}\t{result}\n")
    return name


def megabytes(folder: str) -> float:
    return sum(path.stat().st_size for path in Path(folder).rglob("*")
               if path.is_file() and path.parent.name != "latest") / 1e6


def failed_run(bench: Bench) -> None:
    earlier = write_runs("earlier.tsv", range(1, RUNS), failing=False)
    green = write_runs("green.tsv", range(RUNS, RUNS + 1), failing=False)
    red = write_runs("red.tsv", range(RUNS, RUNS + 1), failing=True)
    passed, failed = bench.best(f"{SWEEP} --store scratch {earlier} {green}", f"{SWEEP} {earlier} {red}",
                                before="rm -rf store scratch", repeat=3)
    bench.row("50,000 tests: last run fails / passes, cpu", failed, passed, failed.processor / passed.processor,
              MOST_SLOWDOWN)
    bench.memory("  that sweep", failed, MOST_MEMORY)
    bench.row("  that sweep: MB saved", "", "", megabytes("store/sweeps"), MOST_SAVED)
    for run in range(RUNS + 1, RUNS + 1 + LATER_SWEEPS):
        bench.best(f"{SWEEP} {write_runs('later.tsv', range(run, run + 1), failing=run <= RUNS + 3)}", repeat=1)
    history = megabytes("store/observations")
    bench.row("  with 9 later sweeps: MB saved", f"{len(list(Path('store/sweeps').glob('*Z')))} sweeps",
              f"{history:.1f} MB of history", megabytes("store/sweeps"), max(round(10 * history), 20))
    shutil.rmtree("scratch")
    for name in earlier, green, red, "later.tsv":
        Path(name).unlink()

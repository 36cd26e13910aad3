"""The parts `year` and `adds` of speed.py: the cost of one more run must not grow with the store.

Both compare processor time, which other work on the machine disturbs less than wall time.
"""
from __future__ import annotations

import resource
import shutil
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from speed import Bench

GENERATOR = Path(__file__).resolve().parent / "big_suite.py"
DAYS, WINDOW, OUTAGE_DAY = 360, 90, 80
ADDS, COMPARED = 3000, 500


def shell(command: str) -> None:
    subprocess.run(["bash", "-o", "pipefail", "-c", command],
                   check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def daily_runs(first: int, last: int) -> str:
    return f"'{GENERATOR}' --daily --first-run {first} --runs {last - first + 1}"


def swept_store(name: str, first_day: int) -> str:
    if not Path(name).exists():
        shell(f"rm -rf new && {daily_runs(first_day, DAYS)} | fg-store --store new add && mv new {name}")
    shell(f"fg-sweep --store {name}")
    return name


def year(bench: Bench) -> None:
    """A run a day, of 3,000 tests in 12 cells. After an outage, every test has a past to look into."""
    whole, cut = swept_store("year", 1), swept_store("last-90-days", DAYS - WINDOW + 1)
    shell(f"{daily_runs(DAYS + 1, DAYS + 1)} >next-day.tsv && rm -rf year-outage && cp -R {whole} year-outage")
    shell(f"{daily_runs(OUTAGE_DAY, OUTAGE_DAY)} --all-fail --cells 1 |"
          " awk -F'\\t' -v OFS='\\t' 'NR > 1 { $3 = $3 \"-outage\" } 1' | fg-sweep --store year-outage -")
    stores = whole, "year-outage", cut
    plain, outage, short = bench.best(
        *(f"fg-sweep --store {name}-copy next-day.tsv" for name in stores), by_processor=True,
        before=" && ".join(f"rm -rf {name}-copy && cp -R {name} {name}-copy" for name in stores))
    for name in stores[:2]:
        shell(f"cd {name}-copy/sweeps/latest && ./replay stats | cmp - stats.jsonl >&2")  # with no cache
    bench.row("sweep of one new run: a year / 90 days, cpu", plain, short, plain.processor / short.processor, 1.5)
    bench.row("  with an old run in which all failed", outage, short, outage.processor / short.processor, 1.5)


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def adds(bench: Bench) -> None:
    """Each adds a run of 50 tests, and no sweep comes between."""
    shutil.rmtree("store", ignore_errors=True)
    clock = [processor_time()]
    for run in range(ADDS):
        rows = "".join(f"{run}\t{1_700_000_000 + run * 600}\ttest_{test}\tpass\n" for test in range(50))
        subprocess.run(["fg-store", "--store", "store", "add"], input="run\ttime\ttest\tstatus\n" + rows,
                       check=True, capture_output=True, text=True)
        clock.append(processor_time())
    first, last = clock[COMPARED] - clock[0], clock[-1] - clock[-1 - COMPARED]
    bench.row("3,000 adds: last 500 / first 500, cpu", f"{last:.2f} s", f"{first:.2f} s", last / first, 2)

"""The part `one_run` of speed.py: what judging one more run costs on a year's store, in processor time."""
from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from growth import DAYS, daily_runs, shell, swept_store

if TYPE_CHECKING:
    from speed import Bench

MOST_MEMORY = 50


def write_reports() -> str:
    """The next day's report of one cell, which has a few flakes, and the same without them. Returns the job's flags."""
    shell(f"rm -rf next-job && {daily_runs(DAYS + 1, DAYS + 1)} --cells 1 --reports next-job && echo README >changed")
    report, = Path("next-job").rglob("*.xml")
    text = report.read_text(encoding="utf-8")
    Path("red.report").write_text(text, encoding="utf-8")
    green = re.sub(r"<failure.*?</failure>", "", text, flags=re.DOTALL)
    Path("green.report").write_text(re.sub(r'failures="\d+"', 'failures="0"', green), encoding="utf-8")
    time, = re.findall(r'timestamp="(.*?)"', text)
    return f"--run {DAYS + 1} --cell {report.stem} --as-of {time} --changed changed --reports job.xml"


def one_run(bench: Bench) -> None:
    store = swept_store("year", 1)
    test = f"fg-test {write_reports()} --quarantine-reruns 0 --max-reruns 0"
    green = "-- cp green.report job.xml"
    red = "-- sh -c 'cp red.report job.xml; exit 1'; test $? = 1"
    shell(f"rm -rf pulled && mkdir pulled && cp -R {store}/baseline pulled")
    runs = {"a green fg-test / fg-stats, on a year, cpu": f"{test} --store {store} {green}",
            "  a red one": f"{test} --store {store} {red}",
            "  a red one, with only the baseline": f"{test} --store pulled {red}"}
    stats, *costs = bench.best(f"fg-stats --store {store}", *runs.values(), by_processor=True, repeat=3)
    for work, cost in zip(runs, costs):
        bench.row(work, cost, stats, cost.processor / stats.processor, 0.1)
    bench.memory("  the largest of them", max(costs, key=lambda cost: cost.megabytes), MOST_MEMORY)
    cached = f"fg-stats --store {store} --cache {store}/index/stats"
    writing, plain = bench.best(f"{cached} --baseline scratch", cached, by_processor=True, repeat=3)
    bench.row("fg-stats --cache with / without --baseline, cpu", writing, plain, writing.processor / plain.processor)
    size = sum(path.stat().st_size for path in Path("pulled/baseline").iterdir())
    bench.row("  the baseline: MB", "", "", size / 1e6)
    shell("rm -rf scratch pulled")

#!/usr/bin/env python3
"""Counts what it costs fg-fetch to keep up with a long history, with a new token each time.

usage: tests/bench/listing.py [--runs N] [--days N] [--span DAYS]

The programs come from PATH. For each span of time it makes a history of that many runs, lists it, and then fetches
once on each simulated day: first with no new runs ("idle"), then with runs coming at the same rate ("busy"). Each
day it also re-runs a run of the last 30 days, and notes how long that takes to be seen; the requests for that run's
files are not counted. It exits 1 if an idle fetch averages over a fifth of the first, or a re-run waits over 7 days.
"""

from __future__ import annotations

import argparse
import csv
import random
import re
import sys
import tempfile
import time
from datetime import datetime, timezone
from pathlib import Path
from statistics import mean

from fetch import Fake, output

DAY = 86400
FILES = re.compile(r"/jobs|/runs/\d+/artifacts|/zip")


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


class Project:
    """Most runs are of another branch, and cost nothing but their listing. Those of main are re-run."""

    def __init__(self, fake: Fake, store: Path, per_day: float) -> None:
        self.fake, self.store, self.per_day, self.start = fake, store, per_day, time.time()

    def add_runs(self, days: int) -> None:
        self.fake.tell("build", runs=round(days * self.per_day), every_hours=24 / self.per_day, ago_hours=0.01,
                       cells=[], branch="other", runs_per_commit=1 << 30)

    def fetch(self, day: int) -> tuple[int, set[tuple[int, int]]]:
        """The requests other than for files, and the attempts that the manifest names."""
        self.fake.tell("forget")
        manifest = output(["fg-fetch", "--repo=acme/shop", f"--api={self.fake.api}", f"--store={self.store}",
                           "--only-branch=main"], GITHUB_TOKEN=f"{self.fake.token}{day}",
                          FLAKEGUARD_NOW=stamp(self.start + day * DAY))
        rows = csv.DictReader(manifest.splitlines(), delimiter="\t")
        return (sum(not one["storage"] and not FILES.search(one["line"]) for one in self.fake.tell("requests")),
                {(int(row["run"]), int(row["attempt"])) for row in rows})


def measure(fake: Fake, store: Path, runs: int, span: int, days: int, busy: bool) -> bool:
    project, dice = Project(fake, store, runs / span), random.Random(1)
    fake.tell("set", rate_limit=None)
    project.add_runs(span)
    ours = fake.tell("build", runs=min(span, 30), every_hours=24, tests={"t::a": {}}, passing=0)
    first, _ = project.fetch(0)
    costs, delays = [], []
    unseen: dict[tuple[int, int], int] = {}
    for day in range(1, days + 1):
        fake.tell("set", clock_offset=day * DAY)
        if busy:
            project.add_runs(1)
            ours += fake.tell("build", runs=1, tests={"t::a": {}}, passing=0)
        allowed = [run for run in ours if run["created"] > stamp(project.start + (day - 30) * DAY)]
        if allowed and day <= days - 7:
            again = fake.tell("rerun", run=dice.choice(allowed)["id"])
            unseen[again["id"], again["attempts"]] = day
        cost, seen = project.fetch(day)
        costs.append(cost)
        delays += [day - unseen.pop(attempt) for attempt in seen & set(unseen)]
    print(span, "busy" if busy else "idle", first, f"{mean(costs):.1f}", max(costs), f"{mean(costs) / first:.2f}",
          f"{mean(delays):.1f}", max(delays), len(unseen), (store / "github/listing.zst").stat().st_size,
          sep="\t", flush=True)
    return (busy or mean(costs) <= first / 5) and max(delays) <= 7 and not unseen


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=10000)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--span", type=int, action="append")
    args = parser.parse_args()
    print("span", "kind", "first", "mean", "most", "share", "delay", "longest", "unseen", "bytes", sep="\t")
    passed = True
    for span in args.span or (89, 28):
        for busy in False, True:
            fake = Fake()
            try:
                with tempfile.TemporaryDirectory() as folder:
                    passed &= measure(fake, Path(folder, "store"), args.runs, span, args.days, busy)
            finally:
                fake.process.terminate()
                fake.process.wait()
    return not passed


if __name__ == "__main__":
    sys.exit(main())

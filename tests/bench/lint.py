#!/usr/bin/env python3
"""Measures fg-lint, beside plain line patterns, on a folder of projects, as from lint-corpus.sh.

count FOLDER    findings by rule and language
sample FOLDER   a seeded sample in its context, to be labelled
score FOLDER    the precision of the samples that lint-labels.tsv holds
speed FOLDER    the time for real diffs, and for ones of awkward shape
"""

import argparse
import csv
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

SEED = 1
PER_PROJECT = 15
PATTERNS = {
    "sleep": r"\b[sS]leep\b\s*[(\d]|setTimeout\(|waitForTimeout\(|Task\.Delay\(|cy\.wait\(",
    "random": r"\brandom\.\w+\(|Math\.random\(|\brand(\.\w+)?\(|new Random\(\)|thread_rng\(",
    "clock": r"\b(now|utcnow|today|Now|currentTimeMillis)\(\)|\btime\.time\(|(Time\.now|DateTime\.Now)\b|Date\(\)",
    "selector": r"""["']/html/|//\w+\[\d+\]|nth-child\(|\.(css|sc)-\w{5}""",
    "overmock": r"\.return_value\s*=|\.thenReturn\(|\.mockReturnValue\(|\.and_return\(",
}


class Finding(NamedTuple):
    file: str
    line: int
    rule: str


def records(folder: Path, *flags: str) -> list[dict[str, str]]:
    found = []
    for project in sorted(folder.iterdir()):
        output = subprocess.run(["fg-lint", "--json", *flags, "."], cwd=project, check=True, capture_output=True)
        found += [{**record, "file": f"{project.name}/{record['file']}"}
                  for record in map(json.loads, output.stdout.splitlines())]
    return found


def linted(folder: Path, info: bool) -> list[Finding]:
    return [Finding(record["file"], int(record["line"]), record["rule"]) for record in records(folder)
            if (record["severity"] == "info") == info]


def lines_of(path: Path) -> list[str]:
    return path.read_bytes().decode(errors="replace").split("\n")


def matched(folder: Path) -> list[Finding]:
    """The patterns get only files in which fg-lint sees a test, which is to their advantage."""
    patterns = {rule: re.compile(pattern) for rule, pattern in PATTERNS.items()}
    return [Finding(file, number, rule)
            for file in sorted({record["file"] for record in records(folder, "--tests")})
            for number, line in enumerate(lines_of(folder / file), 1)
            for rule, pattern in patterns.items() if pattern.search(line)]


def sample(findings: list[Finding], size: int) -> list[Finding]:
    """Of up to PER_PROJECT from each project, a tenth of the places go to each rule, and the rest by lot."""
    taken: Counter[str] = Counter()
    shuffled = []
    for finding in random.Random(SEED).sample(sorted(findings), len(findings)):
        project = Path(finding.file).parts[0]
        taken[project] += 1
        if taken[project] <= PER_PROJECT:
            shuffled.append(finding)
    rules = sorted({finding.rule for finding in findings})
    chosen = [finding for rule in rules for finding in [f for f in shuffled if f.rule == rule][:size // 10]]
    return sorted(chosen + [finding for finding in shuffled if finding not in chosen][:size - len(chosen)])


def show(folder: Path, findings: list[Finding], context: int) -> None:
    for finding in findings:
        print("==", *finding)
        for number, line in enumerate(lines_of(folder / finding.file), 1):
            if abs(number - finding.line) <= context and line.strip():
                print(">" if number == finding.line else " ", line.rstrip()[:140])


def score(findings: set[Finding], finder: str) -> None:
    with open(Path(__file__).with_name("lint-labels.tsv"), encoding="utf-8") as file:
        labels = {Finding(row["file"], int(row["line"]), row["rule"]): row["real"] == "yes"
                  for row in csv.DictReader(file, delimiter="\t") if row["finder"] == finder}
    print("rule\treal as sampled\treal among those still reported")
    for rule in [*sorted({finding.rule for finding in labels}), "all"]:
        sampled = {finding for finding in labels if rule in (finding.rule, "all")}
        print(rule, *(f"{sum(labels[f] for f in group)} of {len(group)}" for group in (sampled, sampled & findings)),
              sep="\t")


def as_diff(name: str, lines: list[str]) -> str:
    return f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def real_diff(folder: Path, size: int) -> str:
    files = sorted({record["file"] for record in records(folder, "--tests")})
    diff = ""
    for file in random.Random(SEED).sample(files, len(files)):
        lines = lines_of(folder / file)[:size]
        size -= len(lines)
        diff += as_diff(file, lines)
        if not size:
            break
    return diff


def seconds(diff: str) -> float:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(3):
            start = time.perf_counter()
            subprocess.run(["fg-lint"], input=diff.encode(), cwd=folder, check=True, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def speed(folder: Path) -> None:
    shapes = {
        "tests": "def test_N():\n    job = start(N)\n    time.sleep(1)\n    assert job.done\n",
        "one test": "    aN = random.random()\n    time.sleep(1)\n    bN = time.time()\n    assert aN < bN\n",
        "no assertion": "    time.sleep(N)\n" * 4,
        "mocks": "    mN = Mock()\n    mN.f.return_value = N\n    x = mN.f()\n    assert x == N\n",
        "open brackets": "    time.sleep(f(\n" * 4,
        "one line": "time.sleep(1); assert random.random(); " * 2,
    }
    print("shape\t10,000 lines\t100,000 lines")
    print("real", *(f"{seconds(real_diff(folder, size)) * 1000:.0f} ms" for size in (10_000, 100_000)), sep="\t")
    for name, piece in shapes.items():
        texts = ("import random, time\ndef test_a():\n" + "".join(piece.replace("N", str(n)) for n in range(count))
                 for count in (2500, 25000))
        diffs = (as_diff("test_a.py", text.splitlines()) for text in texts)
        print(name, *(f"{seconds(diff) * 1000:.0f} ms" for diff in diffs), sep="\t", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["count", "sample", "score", "speed"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--patterns", action="store_true", help="measure the line patterns instead")
    parser.add_argument("--info", action="store_true", help="measure the findings of severity info, not the others")
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--context", type=int, default=8)
    args = parser.parse_args()
    if args.task == "speed":
        speed(args.folder)
        return
    findings = matched(args.folder) if args.patterns else linted(args.folder, args.info)
    if args.task == "count":
        for rule in sorted({finding.rule for finding in findings}):
            tally = Counter(Path(finding.file).suffix for finding in findings if finding.rule == rule)
            print(rule, sum(tally.values()), dict(tally), sep="\t")
    elif args.task == "sample":
        show(args.folder, sample(findings, args.size), args.context)
    else:
        score(set(findings), "patterns" if args.patterns else "fg-lint")


if __name__ == "__main__":
    main()

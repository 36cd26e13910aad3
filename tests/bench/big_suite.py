#!/usr/bin/env python3
"""Write the history of a made-up pytest suite, as JUnit reports or as observations.

    big_suite.py --reports DIR   DIR/RUN/CELL.xml, for --layout '{run}/{cell}.xml'
    big_suite.py >all.tsv        the same results, with every job column, and quicker

The defaults give 1.3 million results. A job depends only on the seed, the shape and its own run and
cell, so --first-run continues a history.
"""
from __future__ import annotations

import argparse
import hashlib
import random
import sys
import time
import zipfile
from pathlib import Path
from typing import Iterator, NamedTuple
from xml.sax.saxutils import escape, quoteattr

WORDS = """account batch cache cancel client close config cursor delete empty event export filter handler
import index invoice large limit lock merge missing nested order parse payment queue reload remote retry
scheduler search session shutdown socket stream timeout token update upload worker""".split()
ERRORS = ["AssertionError: assert {0} == {1}", "TimeoutError: no reply from worker {0} after {1} ms",
          "ConnectionRefusedError: [Errno 111] 127.0.0.1:{1}", "KeyError: 'task-{0}-{1}'"]
COLUMNS = "repo workflow run attempt time event branch commit cell test try status duration message detail"
START = 1767225600  # 2026-01-01
SPAN = 20 * 86400  # of the default 36 runs; more runs follow each other sooner


class Test(NamedTuple):
    module: str
    name: str
    seconds: float
    skipped: bool
    failure_rate: float


class Result(NamedTuple):
    test: Test
    seconds: float
    message: str
    detail: str


def make_tests(args: argparse.Namespace) -> list[Test]:
    rng = random.Random(args.seed)
    tests: list[Test] = []
    while len(tests) < args.tests:
        module = f"tests.{rng.choice(WORDS)}.test_{rng.choice(WORDS)}_{len(tests)}"
        for i in range(rng.randint(5, 55)):
            name = "test_" + "_".join(rng.sample(WORDS, rng.randint(2, 4)))
            name += f"[{rng.choice(WORDS)}-{i}]" if rng.random() < 0.3 else f"_{i}"
            rate = rng.choice([0.005, 0.02, 0.05, 0.2]) if rng.random() < 0.015 else 0
            skipped = rng.random() < 0.03 and not args.all_fail
            tests.append(Test(module, name, rng.lognormvariate(-4, 2), skipped, 1 if args.all_fail else rate))
    return tests[:args.tests]


def failure(test: Test, rng: random.Random) -> tuple[str, str]:
    message = ERRORS[len(test.name) % len(ERRORS)].format(rng.randrange(100), rng.randrange(1024, 65536))
    frames = [f"    def {word}(self, request):\n>       return self.{word}.run(request)\n\n"
              f"app/{word}.py:{len(test.module) * len(word)}: in {word}\n" for word in test.name.split("_")[1:3]]
    return message, (f"self = <Fixture object at {rng.getrandbits(44):#x}>\n\n{''.join(frames)}E       {message}\n\n"
                     f"{test.module.replace('.', '/')}.py:{len(test.name)}: {message.split(':')[0]}")


def results(tests: list[Test], rng: random.Random) -> Iterator[Result]:
    draw = rng.random
    pace = 0.7 + draw()
    for test in tests:
        if test.skipped:
            yield Result(test, 0, "needs a database", "")
        elif test.failure_rate and draw() < test.failure_rate:
            yield Result(test, test.seconds * pace * 3, *failure(test, rng))
        else:
            yield Result(test, test.seconds * pace * (0.8 + 0.4 * draw()), "", "")


def as_xml(job: list[Result], when: str, output: str) -> str:
    failures, skips = sum(bool(r.detail) for r in job), sum(r.test.skipped for r in job)
    parts = ['<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="0" '
             f'failures="{failures}" skipped="{skips}" tests="{len(job)}" time="{sum(r.seconds for r in job):.3f}" '
             f'timestamp="{when}" hostname="runner">']
    for test, seconds, message, detail in job:
        body = output
        if detail:
            body += f"<failure message={quoteattr(message)}>{escape(detail)}</failure>"
        elif message:
            body += f'<skipped type="pytest.skip" message="{message}" />'
        parts.append(f'<testcase classname="{test.module}" name="{test.name}" time="{seconds:.3f}"'
                     + (f">{body}</testcase>" if body else " />"))
    return "".join(parts) + "</testsuite></testsuites>\n"


def as_rows(job: list[Result], lead: str) -> str:
    rows = []
    for test, seconds, message, detail in job:
        status = "fail" if detail else "skip" if message else "pass"
        text = detail and detail.replace("\n", "\\n")
        rows.append(f"{lead}\t{test.module}::{test.name}\t1\t{status}\t{seconds:.3f}\t{message}\t{text}\n")
    return "".join(rows)


def captured_output(size: int) -> str:
    rng, log = random.Random(size), ""
    while len(log) < size:
        log += f"12:00:{rng.randrange(60):02} INFO [{rng.choice(WORDS)}] -> {' '.join(rng.sample(WORDS, 6))}\n"
    return log and f"<system-out><![CDATA[{log}]]></system-out>"


def save(report: str, folder: Path, cell: str, zipped: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if zipped:
        with zipfile.ZipFile(folder / f"{cell}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("junit.xml"), report, zipfile.ZIP_DEFLATED)
    else:
        (folder / f"{cell}.xml").write_text(report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in ("tests", 3000), ("cells", 12), ("runs", 36), ("first-run", 1), ("seed", 1):
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default {default}")
    parser.add_argument("--daily", action="store_true", help="one run a day")
    parser.add_argument("--all-fail", action="store_true", help="every test fails every time")
    parser.add_argument("--reports", type=Path, metavar="DIR")
    parser.add_argument("--zip", action="store_true", help="put each report in an archive")
    parser.add_argument("--output", type=int, default=0, metavar="BYTES", help="system-out for each test")
    args = parser.parse_args()
    tests, output = make_tests(args), captured_output(args.output)
    if not args.reports:
        print(COLUMNS.replace(" ", "\t"))
    for run in range(args.first_run, args.first_run + args.runs):
        since_start = run * 86400 if args.daily else run * SPAN // max(args.runs, 36)
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(START + since_start))
        commit = hashlib.sha1(b"%d" % (run // 2)).hexdigest()
        for i in range(args.cells):
            cell = f"{('ubuntu', 'macos', 'windows')[i % 3]}-3.{10 + i // 3}"
            job = list(results(tests, random.Random(f"{args.seed} {run} {cell}")))
            if args.reports:
                save(as_xml(job, when, output), args.reports / str(run), cell, args.zip)
            else:
                sys.stdout.write(as_rows(job, f"acme/shop\tTests\t{run}\t1\t{when}\tpush\tmain\t{commit}\t{cell}"))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Time the programs beside their peers, and say which targets are met; see flakeguard-benchmarks(7).

Commands that are compared take turns, and the best of each counts: by wall time, or where a row says
"cpu", by processor time. Peak memory is that of the largest process.
The data is kept in BUILD/bench-data, and takes 3 GB with the part `scale`.
Exits 1 if a target is missed, and 2 if a part could not run.
"""
from __future__ import annotations

import argparse
import hashlib
import operator
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, NamedTuple

from failed_run import failed_run
from growth import adds, year
from one_run import one_run

HERE = Path(__file__).resolve().parent
GENERATOR = HERE / "big_suite.py"
FJORD = HERE.parents[2] / "shared/data/fjord-bootcamp/history.tsv.xz"
DASK = HERE.parents[2] / "shared/data/dask-distributed/history-2024.tsv.xz"
CONVERT = "fg-junit2tsv --no-env --layout '{run}/{cell}.xml'"
AS_OF = "--as-of 2026-01-23"
SWEEP_TABLE = f"fg-sweep {AS_OF} --store store"
SWEEP = f"{SWEEP_TABLE} --no-env --layout '{{run}}/{{cell}}.xml'"
JUNITPARSER = """
import glob, sys, junitparser
print(sum(bool(case.result) for path in glob.glob(sys.argv[1] + "/*/*.xml")
          for suite in junitparser.JUnitXml.fromfile(path) for case in suite))
"""
TOOLS = {"xmllint": "libxml2-utils from apt", "duckdb": "duckdb-cli from conda-forge, or duckdb from Homebrew",
         "xz": "xz-utils from apt", "time": "time from apt, or gnu-time from Homebrew"}


class Missing(Exception):
    pass


class Cost(NamedTuple):
    seconds: float
    processor: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s (cpu {self.processor:.2f}) {self.megabytes:.0f} MB"


def tool(name: str) -> str:
    found = shutil.which("g" + name) or shutil.which(name)
    if not found:
        raise Missing(f"{name} is missing: install {TOOLS[name]}")
    return found


def python_with_junitparser() -> str:
    for python in sys.executable, "/usr/bin/python3":
        if not subprocess.run([python, "-c", "import junitparser"], stderr=subprocess.DEVNULL).returncode:
            return python
    raise Missing("junitparser is missing: install python3-junitparser from apt")


def shell(command: str) -> str:
    return subprocess.run(["bash", "-o", "pipefail", "-c", command], check=True, capture_output=True, text=True).stdout


def run(command: str) -> Cost:
    start = time.perf_counter()
    subprocess.run([tool("time"), "-o", "cost", "-f", "%U %S %M", "sh", "-c", command],
                   check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, Path("cost").read_text().split())
    return Cost(seconds, user + system, kilobytes / 1024)


def made(name: str, command: str) -> str:
    """The file or folder `name`, which `command` writes to `new` unless it is there already."""
    if not Path(name).exists():
        shell(f"rm -rf new && {{ {command}; }} && mv new {name}")
    return name


def reports(name: str = "reports", shape: str = "") -> str:
    return made(name, f"'{GENERATOR}' --reports new {shape}")


def table(name: str, shape: str = "") -> str:
    return made(f"{name}.tsv", f"'{GENERATOR}' {shape} >new")


def converted() -> str:
    return made("converted.tsv", f"{CONVERT} {reports()} >new")


def xmllint(folder: str) -> str:
    return f"find {folder} -name '*.xml' -exec {tool('xmllint')} --stream --noout {{}} +"


class Bench:
    def __init__(self, repeat: int) -> None:
        self.repeat = repeat
        self.missed = False

    def best(self, *commands: str, before: str = ":", repeat: int = 0, by_processor: bool = False) -> list[Cost]:
        rounds = []
        for _ in range(min(repeat or self.repeat, self.repeat)):
            shell(before)
            rounds.append([run(command) for command in commands])
        time_of = operator.attrgetter("processor" if by_processor else "seconds")
        return [min(costs, key=time_of)._replace(megabytes=max(cost.megabytes for cost in costs))
                for costs in zip(*rounds)]

    def row(self, work: str, ours: object, other: object = "", figure: float | None = None,
            most: float | None = None) -> None:
        verdict = ""
        if figure is not None and most is not None:
            verdict = f"<= {most:<5g} {'met' if figure <= most else 'MISSED'}"
            self.missed |= figure > most
        shown = "" if figure is None else f"{figure:.3f}"
        print(f"{work:46} {ours!s:29} {other!s:29} {shown:>8} {verdict}".rstrip(), flush=True)

    def ratio(self, work: str, ours: Cost, other: Cost, most: float | None = None) -> None:
        self.row(work, ours, other, ours.seconds / other.seconds, most)

    def memory(self, work: str, ours: Cost, most: float) -> None:
        self.row(f"{work}: peak MB", ours, "", ours.megabytes, most)


def convert(bench: Bench) -> None:
    folder = reports()
    ours, alone, lint, python = bench.best(f"{CONVERT} {folder}", f"{CONVERT} --jobs 1 {folder}", xmllint(folder),
                                           f"{python_with_junitparser()} -c '{JUNITPARSER}' {folder}")
    bench.ratio("fg-junit2tsv / xmllint --stream", ours, lint, 0.75)
    bench.ratio("fg-junit2tsv / junitparser", ours, python, 1 / 8)
    bench.ratio("  on one thread / xmllint", alone, lint)


def shapes(bench: Bench) -> None:
    """Other kinds of input. The target is for many plain reports; xmllint gets the zips unpacked."""
    for work, name, shape in (("20,000 reports of 10 tests", "small", "--tests 10 --cells 200 --runs 100"),
                              ("4 reports of 100,000 tests", "big", "--tests 100000 --cells 2 --runs 2"),
                              ("2 kB of output for each test", "output", "--runs 2 --output 2000"),
                              ("96 zips", "zips", "--runs 8 --zip")):
        folder = reports(name, shape)
        plain = reports("unzipped", "--runs 8") if name == "zips" else folder
        ours, lint = bench.best(f"fg-junit2tsv --no-env {folder}", xmllint(plain))
        bench.ratio(f"{work} / xmllint", ours, lint, None if name in ("big", "zips") else 0.75)


def stats(bench: Bench) -> None:
    query = (f"select test, count(*) from read_csv('{converted()}', delim='\\t', header=true, quote='', escape='',"
             " all_varchar=true) group by test")
    ours, duck = bench.best(f"fg-stats {AS_OF} {converted()}", f'{tool("duckdb")} -csv -c "{query}"')
    bench.ratio("fg-stats / DuckDB counting by test", ours, duck, 0.75)
    bench.memory("fg-stats", ours, 64)


def add_run_by_run(observations: str, store_name: str) -> str:
    """Does to the store what a sweep of each run would."""
    shell(f"""rm -rf runs {store_name} && mkdir runs && awk -F'\\t' '
        NR == 1 {{ header = $0; for (i = 1; i <= NF; i++) if ($i == "run") column = i; next }}
        !($column in file) {{ file[$column] = sprintf("runs/%06d", ++runs); print header >file[$column] }}
        {{ print >file[$column] }}' {observations} &&
        for run in runs/*; do fg-store --store {store_name} add $run && fg-store --store {store_name} upkeep || exit
        done && rm -r runs""")
    return store_name


def check_same_as_from_scratch(folders: str) -> None:
    shell(f"{CONVERT} {folders} | fg-stats {AS_OF} | cmp - store/sweeps/latest/stats.jsonl >&2")


def sweep(bench: Bench) -> None:
    history, new = reports(), reports("next", "--first-run 37 --runs 1")
    first, second = bench.best(f"{SWEEP} {history}", f"{SWEEP} {new}", before="rm -rf store")
    check_same_as_from_scratch(f"{history} {new}")
    bench.ratio("sweep of one new run / first sweep", second, first, 0.5)
    first, _, second = bench.best(f"{SWEEP} growing", f"cp -R {new}/37 growing", f"{SWEEP} growing",
                                  before=f"rm -rf store growing && cp -R {history} growing && sleep 0.1")
    check_same_as_from_scratch("growing")
    bench.ratio("  given the whole folder again", second, first, 0.5)
    sweep_after_many(bench)


def sweep_after_many(bench: Bench) -> None:
    """Four additions in a row, so that one of them compacts; the slowest counts."""
    history, new = reports("single", "--cells 1 --runs 432"), reports("four", "--cells 1 --first-run 433 --runs 4")
    grown = add_run_by_run(made("single.tsv", f"{CONVERT} {history} >new"), "grown")
    stored_size(bench, "store: bytes a result, after 432 additions", grown, 7)
    undated = SWEEP.replace(AS_OF, "")
    first, *later = bench.best(f"{undated} --store scratch {history}",
                               *(f"{undated} {new}/{run}/*.xml" for run in range(433, 437)),
                               before=f"rm -rf store scratch && cp -R {grown} store")
    shell(f"{CONVERT} {history} {new} | fg-stats | cmp - store/sweeps/latest/stats.jsonl >&2")
    bench.ratio("sweep of one new run after those / first sweep", max(later), first, 0.5)


def stored_size(bench: Bench, work: str, store_name: str, most: float) -> None:
    segments = list(Path(store_name, "observations").glob("*.zst"))
    results = int(shell(f"zstd -dc {store_name}/observations/*.zst | wc -l")) - len(segments)
    size = sum(path.stat().st_size for path in segments)
    bench.row(work, f"{size} bytes in {len(segments)} files", f"{results} results", size / results, most)


def store(bench: Bench) -> None:
    histories = [("generated", converted(), 7)]
    for name, packed, most in ("fjord-bootcamp", FJORD, 17), ("dask", DASK, 7):
        if packed.exists():
            histories.append((name, made(f"{name}.tsv", f"{tool('xz')} -dc '{packed}' >new"), most))
        else:
            print(f"store: {name} is not measured, since there is no {packed}")
    for name, observations, most in histories:
        shell(f"rm -rf store && fg-store --store store add {observations}")
        stored_size(bench, f"store: bytes a result, {name}", "store", most)
        stored_size(bench, "  added run by run", add_run_by_run(observations, "store"), most)


def tenfold_reports() -> str:
    """The usual reports under ten times as many run names, as hard links."""
    return made("tenfold", f"for copy in 0 1 2 3 4 5 6 7 8 9; do for run in {reports()}/*; do "
                           'to=new/$((copy * 100 + ${run##*/})); mkdir -p $to && ln $run/* $to; done; done')


def scale(bench: Bench) -> None:
    """These take long, so each is run twice at most."""
    usual, tenfold = table("usual"), table("tenfold", "--runs 360")
    for work, small, large, repeat in (
            ("fg-junit2tsv", f"{CONVERT} {reports()}", f"{CONVERT} {tenfold_reports()}", 2),
            ("fg-stats", f"fg-stats {AS_OF} {usual}", f"fg-stats {AS_OF} {tenfold}", 2),
            ("first sweep", f"{SWEEP_TABLE} {usual}", f"{SWEEP_TABLE} --store store-10 {tenfold}", 1)):
        before, after = bench.best(small, large, before="rm -rf store store-10", repeat=repeat)
        bench.ratio(f"{work}: 13 / 1.3 million results", after, before, 12)
        bench.memory(f"{work}, 13 million", after, 500)
    for work, name, shape in (("100,000 tests", "tests", "--tests 100000 --cells 1 --runs 13"),
                              ("1,000 cells", "cells", "--tests 130 --cells 1000 --runs 10"),
                              ("everything fails", "failing", "--all-fail")):
        observations = table(name, shape)
        alone, whole = bench.best(f"fg-stats {AS_OF} {observations}", f"{SWEEP_TABLE} {observations}",
                                  before="rm -rf store", repeat=1)
        bench.memory(f"{work}, fg-stats", alone, 500)
        bench.memory(f"{work}, first sweep", whole, 500)


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (convert, shapes, stats, sweep, store, year, one_run, adds, failed_run, scale)}


def enter_data_folder(build: Path) -> None:
    """Data from another version of the generator is thrown away."""
    data = build / "bench-data"
    stamp = data / hashlib.sha256(GENERATOR.read_bytes()).hexdigest()
    if not stamp.exists():
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir()
        stamp.touch()
    os.chdir(data)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("parts", nargs="*", metavar="part", help=", ".join(PARTS))
    parser.add_argument("--repeat", type=int, default=5, help="default 5")
    args = parser.parse_args()
    if set(args.parts) - set(PARTS) or args.repeat < 1:
        parser.error(f"expected a repeat of 1 or more, and parts among {', '.join(PARTS)}")
    os.environ["PATH"] = f"{args.build}/bin:{os.environ['PATH']}"
    enter_data_folder(args.build)
    bench, failed = Bench(args.repeat), False
    print(f"best of {args.repeat} on {os.cpu_count()} cores")
    print(f"{'work':46} {'ours':29} {'against':29} {'figure':>8} target")
    for name in args.parts or PARTS:
        try:
            PARTS[name](bench)
        except (Missing, subprocess.CalledProcessError) as trouble:
            print(f"{name}: NOT MEASURED: {trouble}\n{getattr(trouble, 'stderr', '')[-1000:]}".rstrip())
            failed = True
    return 2 if failed else int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Fit the weights of lib/judge/odds.c to real histories, and print fitted.inc; fit.sh runs it.

The terms come from `fg-judge --evidence`, and the truth from the hindsight of failures.py.
With --calibration it fits nothing, and counts how often failures with each chance began a break.
"""

import argparse
import json
import subprocess
from collections import Counter
from math import exp
from pathlib import Path
from typing import NamedTuple

from failures import WARM_UP_DAYS, hindsight, load

# Each term, in the order of odds.h, with the weight that it has if the histories say nothing of it.
TERMS = {"constant": 0, "model": 1, "like flakes": 0, "like break": 0, "own breaks": 0, "other flakes": 0,
         "cells": 0, "other tests": 0, "broken": 0, "outside cause": -2}
PROJECT_WEIGHT = 2000
EDGES = [0.0, 0.004, 0.015, 0.05, 0.2, 0.5, 0.8, 1.0]


class Example(NamedTuple):
    terms: list[float]
    chance: float
    onset: bool
    weight: float


def examples(path: Path) -> list[Example]:
    """The n failures of a run have much in common, so they count as sqrt(n)."""
    runs = load(path)
    truth = hindsight(runs)
    warm = {run.id for run in runs if run.day >= runs[0].day + WARM_UP_DAYS}
    output = subprocess.run(["fg-judge", "--every-run", "--evidence", str(path)], stdout=subprocess.PIPE, check=True)
    records = [r for r in map(json.loads, output.stdout.splitlines()) if r["kind"] == "failure" and r["run"] in warm]
    marked = [(r, truth.get((r["run"], r["cell"], r["test"]), "murky")) for r in records if r["attempt"] == 1]
    sizes = Counter((r["run"], kind) for r, kind in marked)
    return [Example(r["evidence"], r["chance_new"], kind == "onset", sizes[r["run"], kind] ** -0.5)
            for r, kind in marked if kind != "murky"]


def solve(rows: list[list[float]]) -> list[float]:
    for i, pivot in enumerate(rows):
        for row in rows:
            factor = 0 if row is pivot else row[i] / pivot[i]
            row[:] = [a - factor * b for a, b in zip(row, pivot, strict=True)]
    return [row[-1] / row[i] for i, row in enumerate(rows)]


def fit(data: list[Example]) -> list[float]:
    """Logistic regression by Newton's method, with a standard normal prior round TERMS."""
    prior = [float(weight) for weight in TERMS.values()]
    weights = [0.0] * len(prior)
    step = [1.0]
    while any(abs(s) > 1e-3 for s in step):
        system = [[float(i == j) for j in range(len(prior))] + [prior[i] - weights[i]] for i in range(len(prior))]
        for example in data:
            chance = 1 / (1 + exp(-sum(w * x for w, x in zip(weights, example.terms, strict=True))))
            spread, error = example.weight * chance * (1 - chance), example.weight * (example.onset - chance)
            terms = [spread * x for x in example.terms] + [error]
            for row, x in zip(system, example.terms, strict=True):
                if x:
                    row[:] = [a + x * b for a, b in zip(row, terms, strict=True)]
        step = solve(system)
        weights = [w + s for w, s in zip(weights, step, strict=True)]
    return weights


def print_calibration(data: list[Example]) -> None:
    for low, high in zip(EDGES, EDGES[1:]):
        inside = [e for e in data if low <= e.chance < high]
        print(json.dumps({"from": low, "to": high, "failures": len(inside),
                          "weight": round(sum(e.weight for e in inside), 2),
                          "expected": round(sum(e.weight * e.chance for e in inside), 2),
                          "onsets": round(sum(e.weight * e.onset for e in inside), 2)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("histories", nargs="+", type=Path, help="those in one folder are one project")
    parser.add_argument("--calibration", action="store_true")
    args = parser.parse_args()
    projects: dict[Path, list[Example]] = {}
    for path in args.histories:
        projects.setdefault(path.parent, []).extend(examples(path))
    if args.calibration:
        print_calibration([e for each in projects.values() for e in each])
        return
    data = []
    for each in projects.values():
        total = sum(e.weight for e in each)
        data += [e._replace(weight=e.weight * PROJECT_WEIGHT / total) for e in each]
    print("/* Written by tests/bench/fit.sh. odds.h says what each term is. */")
    for name, weight in zip(TERMS, fit(data), strict=True):
        print(f"[FG_ODDS_{name.upper().replace(' ', '_')}] = {weight:.2f},")


if __name__ == "__main__":
    main()

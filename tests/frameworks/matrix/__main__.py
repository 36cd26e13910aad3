"""Crosses each framework with each second fault, with a quarantined flake passing and failing, and prints a table.

Run it in tests/frameworks as `python3 -m matrix`, with FlakeGuard on PATH. NODE_MODULES names a folder that holds
the JavaScript frameworks. It exits 1 if fg-test was ever wrong, and 77 if no framework is installed.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from . import compiled, java, javascript, scripting
from .framework import Change, Framework
from .trial import Outcome, Project, Run, SetupError

FRAMEWORKS = [*scripting.FRAMEWORKS, *javascript.FRAMEWORKS, *compiled.FRAMEWORKS, *java.FRAMEWORKS]
ROW = "{:<13}{:<44}{:<7}{:<15}{:<15}{}"
NOTHING_INSTALLED = 77


def print_outcome(name: str, outcome: Outcome, verbose: bool) -> None:
    def cell(run: Run) -> str:
        return outcome.mistake(run).upper() or ("red" if run.status else "green")

    print(ROW.format(name, outcome.change.name, "red" if outcome.change.red else "green",
                     cell(outcome.passing), cell(outcome.failing), outcome.failing.suite_runs), flush=True)
    for run in (outcome.passing, outcome.failing):
        if verbose or outcome.mistake(run):
            print("".join(f"    | {line}\n" for line in run.output.splitlines()[-40:]), file=sys.stderr)


def try_changes(project: Project, changes: list[Change], verbose: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for change in changes:
        try:
            outcome = project.try_change(change)
        except SetupError as error:
            print(f"{project.framework.name}: {change.name}: {error}", file=sys.stderr)
            counts["bad sample"] += 1
            continue
        print_outcome(project.framework.name, outcome, verbose)
        counts.update(outcome.mistake(run) or "right" for run in (outcome.passing, outcome.failing))
    return counts


def try_framework(framework: Framework, changes: list[Change], verbose: bool) -> Counter[str]:
    with tempfile.TemporaryDirectory(prefix="matrix.", ignore_cleanup_errors=True) as scratch:
        project = Project(framework, Path(scratch).resolve())
        try:
            print(f"# {framework.name}: {project.shell(framework.version).strip().splitlines()[0]}")
        except SetupError:
            print(f"# {framework.name}: not installed, so not tried")
            return Counter()
        try:
            project.set_up()
            return try_changes(project, changes, verbose)
        except SetupError as error:
            print(f"{framework.name}: {error}", file=sys.stderr)
            return Counter(["bad sample"])
        finally:
            project.run(["sh", "-c", framework.finish])


def main() -> int:
    names = [framework.name for framework in FRAMEWORKS]
    parser = argparse.ArgumentParser(prog="matrix", description=__doc__)
    parser.add_argument("frameworks", nargs="*", metavar="FRAMEWORK", help=", ".join(names))
    parser.add_argument("--quick", action="store_true", help="only the few rows that every test run tries")
    parser.add_argument("--change", action="append", metavar="TEXT", help="only the changes with this in their name")
    parser.add_argument("--verbose", action="store_true", help="show the output of right runs too")
    options = parser.parse_args()
    if unknown := set(options.frameworks) - set(names):
        parser.error(f"no framework is called {min(unknown)}")

    print(ROW.format("framework", "change", "right", "flake passes", "flake fails", "runs"))
    counts: Counter[str] = Counter()
    for framework in FRAMEWORKS:
        changes = [change for change in framework.all_changes()
                   if (not options.quick or (framework.quick and change.quick))
                   and any(text in change.name for text in options.change or [""])]
        if changes and framework.name in (options.frameworks or names):
            counts += try_framework(framework, changes, options.verbose)
    print(", ".join(f"{count} {what}" for what, count in counts.most_common()))
    return NOTHING_INSTALLED if not counts else 0 if set(counts) == {"right"} else 1


sys.exit(main())

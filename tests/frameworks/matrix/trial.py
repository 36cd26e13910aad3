"""Sets a project up with its flake in quarantine, and runs each change with the flake passing and failing."""

import os
import shlex
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from .framework import Change, Framework

HISTORY_RUNS = 60
UNLUCKY_RUNS = (14, 35, 56)
SECONDS_BETWEEN_RUNS = 6 * 3600
HUNG_AFTER_SECONDS = 900
KEPT_VARIABLES = ("TMPDIR", "NODE_MODULES", "JAVA_HOME", "GOCACHE", "ASAN_OPTIONS", "UBSAN_OPTIONS")
IGNORED = "junit.xml report.json .coverage coverage .pytest_cache node_modules target build .gradle test-results .mvn"


class SetupError(Exception):
    """The sample project did not behave as its description says, so nothing was learnt about fg-test."""


@dataclass(frozen=True)
class Run:
    status: int
    suite_runs: int
    flaked: bool
    output: str


@dataclass(frozen=True)
class Outcome:
    change: Change
    passing: Run
    failing: Run

    def mistake(self, run: Run) -> str:
        """What fg-test did wrong in one of the two runs, or nothing."""
        if self.change.red:
            return "false green" if run.status == 0 else "" if run.status in (1, 2) else "crash"
        if run.status != 0:
            return "false red"
        return "needless run" if run.suite_runs > 1 and (self.change.one_run or not run.flaked) else ""


class Project:
    def __init__(self, framework: Framework, scratch: Path) -> None:
        self.framework = framework
        self.folder = scratch / "project"
        self.state = scratch / "state"
        self.folder.mkdir(parents=True)
        self.state.mkdir()
        self.environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        # Under Bats, PATH starts with its own internal programs, which would hide the real `bats`.
        folders = [folder for folder in os.get_exec_path() if folder != os.environ.get("BATS_LIBEXEC")]
        self.environment |= {
            "PATH": os.pathsep.join(folders),
            "HOME": str(self.state),
            "STATE": str(self.state),
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")),
            "LC_ALL": "C.UTF-8",
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.invalid",
        }
        self.environment |= framework.environment(str(scratch))

    def run(self, words: list[str], unlucky: bool = False) -> Run:
        luck, runs, log = self.state / "unlucky", self.state / "runs", self.state / "output"
        runs.write_text("")
        if unlucky:
            luck.touch()
        # A pipe would wait for a build tool's daemon.
        with log.open("w") as output:
            status = subprocess.call(
                words, cwd=self.folder, env=self.environment, timeout=HUNG_AFTER_SECONDS,
                stdin=subprocess.DEVNULL, stdout=output, stderr=output,
            )
        flaked = unlucky and not luck.exists()
        luck.unlink(missing_ok=True)
        return Run(status, len(runs.read_text().splitlines()), flaked, log.read_text(errors="replace"))

    def shell(self, command: str) -> str:
        run = self.run(["sh", "-ec", command])
        if run.status != 0:
            raise SetupError(f"`{command}` exited with {run.status}:\n{run.output}")
        return run.output

    def append(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                file.write(text)

    def fg_test(self, command: str, unlucky: bool, *options: str) -> Run:
        if self.framework.prints_report and command.startswith("sh "):
            options += ("--reports", "-")
        return self.run(["fg-test", *options, "--", *shlex.split(command)], unlucky)

    def observe(self, unlucky: bool) -> list[dict[str, str]]:
        """The rows of one real run."""
        path = self.state / "observations.tsv"
        run = self.fg_test(self.framework.command, unlucky, "--observations", str(path))
        if run.flaked != unlucky or (run.status != 0) != unlucky:
            raise SetupError(f"fg-test exited with {run.status} before anything was in quarantine:\n{run.output}")
        header, *rows = (line.split("\t") for line in path.read_text().split("\n") if line)
        return [dict(zip(header, row)) for row in rows]

    def write_history(self, path: Path) -> None:
        """Repeats two real runs. The frameworks date their reports by the real clock, so the history ends today."""
        good, bad = self.observe(False), self.observe(True)
        columns = list(dict.fromkeys(["run", "time", "branch", "commit", *good[0], *bad[0]]))
        lines = ["\t".join(columns)]
        for number in range(1, HISTORY_RUNS + 1):
            when = time.gmtime(time.time() - (HISTORY_RUNS + 1 - number) * SECONDS_BETWEEN_RUNS)
            job = {"run": str(number), "time": time.strftime("%FT%TZ", when), "branch": "main",
                   "commit": f"{number:040x}", "report": ""}
            for row in bad if number in UNLUCKY_RUNS else good:
                lines.append("\t".join((row | job).get(column, "") for column in columns))
        path.write_text("\n".join(lines) + "\n")

    def set_up(self) -> None:
        """Commits the project to main, with the quarantine line that a sweep of its history writes."""
        self.append(self.framework.files | {".gitignore": "\n".join(IGNORED.split()) + "\n"})
        self.shell(f"{self.framework.prepare}\n{self.framework.build}")
        self.shell("git init -q -b main; git add -A; git commit -qm base")
        self.write_history(self.state / "history.tsv")
        self.shell('fg-sweep --store "$STATE/store" --apply --local "$STATE/history.tsv"\n'
                   "grep -r signature= .flakeguard/quarantine; git add -A; git commit -qm quarantine")

    def commit(self, change: Change) -> None:
        self.shell("git checkout -qf -B change main; git clean -qfd")
        for stale in ("target/test-classes", "target/surefire-reports"):  # Maven keeps those of deleted sources.
            shutil.rmtree(self.folder / stale, ignore_errors=True)
        self.append(change.append)
        if change.edit:
            name, old, new = change.edit
            text = (self.folder / name).read_text()
            if old not in text:
                raise SetupError(f"{name} lacks {old!r}")
            (self.folder / name).write_text(text.replace(old, new, 1))
        self.shell(f"git add -A; git commit -q --allow-empty -m change\n{self.framework.build}")

    def try_change(self, change: Change) -> Outcome:
        """The framework itself, run without FlakeGuard while the flake passes, confirms the right answer."""
        self.commit(change)
        command = f"{change.command or self.framework.command} {change.flags}"
        control = self.run(shlex.split(command))
        if (control.status != 0) != change.red:
            raise SetupError(f"without FlakeGuard, `{command}` exited with {control.status}:\n{control.output}")
        store = ("--store", str(self.state / "store"))
        outcome = Outcome(change, self.fg_test(command, False, *store), self.fg_test(command, True, *store))
        if not change.red and not outcome.failing.flaked:
            raise SetupError(f"the flake did not run:\n{outcome.failing.output}")
        return outcome

"""What is particular to a job on Jenkins. Each attempt at a run is a build of its own."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from service import world
from service.world import Job, Run


@dataclass
class Settings(world.Settings):
    """The name is the job's path, and the prefix that of the server, such as /jenkins."""

    private: bool = True
    kind: str = "multibranch"  # or pipeline, freestyle, matrix, maven
    root_url: str = "http://jenkins.internal:8080"  # as configured, which is not where clients reach it
    external_storage: bool = False  # an artifact is a redirect
    old_junit: bool = False  # it says FIXED and REGRESSION


@dataclass
class Extra:
    """The `extra` of a Recipe."""

    report: bool = True  # the junit step publishes the results
    archive: bool = True  # the JUnit files are archived
    split: bool = False  # a file and a suite for each test, as Surefire has for each class
    red: str = "UNSTABLE"  # the result of a build with failed tests
    blocks: list[str] = field(default_factory=lambda: ["{cell}"])  # around the junit step, innermost first
    flaky: list[str] = field(default_factory=list)  # tests that passed only when Surefire tried them again
    checkouts: list[str] = field(default_factory=lambda: ["shop"])  # any other is a library, at a commit of its own
    parameters: list[str] = field(default_factory=list)
    pull_number: int = 0  # if the code's host numbers it otherwise
    log_megabytes: int = 0  # of noise before the tests' output


@dataclass
class Build:
    branch: str  # the name of a multibranch project's child, or ""
    number: int
    run: Run
    attempt: int

    @property
    def id(self) -> str:
        return f"{self.branch}-{self.number}" if self.branch else str(self.number)

    @property
    def started(self) -> int:
        return self.run.starts[self.attempt - 1]

    @property
    def jobs(self) -> list[Job]:
        return [job for job in self.run.jobs if job.attempt == self.attempt and not job.copied]

    @property
    def running(self) -> bool:
        return self.run.conclusion(self.attempt) is None

    @property
    def extra(self) -> Extra:
        return Extra(**self.run.recipe["fields"].get("extra", {}))


def is_change(run: Run) -> bool:
    return run.event == "pull_request" or bool(run.fork)


class World(world.World):
    settings: Settings
    keeps_artifacts = True

    def __init__(self) -> None:
        super().__init__(Settings())
        self.numbered: dict[tuple[int, int], Build] = {}  # by run and attempt
        self.last_numbers: dict[str, int] = {}

    def job_name(self, template: str, cell: str) -> str:
        return cell

    def log(self, lines: list[str], started: int, failed: bool) -> bytes:
        lines = ["[Pipeline] sh", "+ pytest", *lines, "[Pipeline] junit", "Recording test results"]
        return super().log(lines, started, failed)

    def child_name(self, run: Run) -> str:
        if self.settings.kind != "multibranch":
            return ""
        if not is_change(run):
            return re.sub(r"[%/?#\[\]\\]", lambda match: f"%{ord(match[0]):02X}", run.branch)
        numbers = [issue.number for issue in self.issues.values()
                   if issue.pull and (issue.pull.head, issue.pull.fork) == (run.branch, bool(run.fork))]
        return f"PR-{run.recipe['fields'].get('extra', {}).get('pull_number') or max(numbers, default=999)}"

    def builds(self) -> dict[str, list[Build]]:
        """Those that are not discarded, for each branch, newest first. A new one gets its number here."""
        attempts = sorted((start, run.id, index + 1) for run in self.runs.values()
                          for index, start in enumerate(run.starts))
        found: dict[str, list[Build]] = {}
        for _, run, attempt in attempts:
            if (run, attempt) not in self.numbered:
                name = self.child_name(self.runs[run])
                self.last_numbers[name] = self.last_numbers.get(name, 0) + 1
                self.numbered[run, attempt] = Build(name, self.last_numbers[name], self.runs[run], attempt)
            build = self.numbered[run, attempt]
            found.setdefault(build.branch, []).append(build)
        return {name: sorted(builds, key=lambda build: -build.number) for name, builds in found.items()}

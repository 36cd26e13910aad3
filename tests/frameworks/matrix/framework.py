"""What the matrix knows of a framework: a small project, and the changes that can be made to it.

Every project has a test that appends a line to $STATE/runs, so that runs of the suite can be counted, and a flaky
test. That one fails, always with the same message, if it can remove $STATE/unlucky or if the file `broken` exists.
"""

import shlex
from dataclasses import dataclass, field, replace
from typing import Callable


@dataclass(frozen=True)
class Change:
    """A commit on a branch, and the command that tests it."""

    name: str
    append: dict[str, str] = field(default_factory=dict)  # text for the end of each file, which may be new
    edit: tuple[str, str, str] | None = None  # a file, some of its text, and the replacement
    flags: str = ""  # added to the suite's command
    command: str = ""  # in place of the suite's command
    red: bool = True  # whether the suite fails when the flake passes
    one_run: bool = False  # whether fg-test must be green without running the suite again
    quick: bool = False  # whether --quick tries it


def harmless(change: Change, one_run: bool = True) -> Change:
    return replace(change, red=False, one_run=one_run)


@dataclass(frozen=True)
class Framework:
    name: str
    version: str  # a shell command that prints the version, and fails if something is not installed
    files: dict[str, str]
    command: str
    changes: list[Change]
    prepare: str = ""  # a shell command that is run once in the new project
    build: str = ""  # one that is run before each run of the suite
    finish: str = ""  # one that is run at the end
    environment: Callable[[str], dict[str, str]] = lambda scratch: {}
    prints_report: bool = False  # if so, a script that hides the framework needs `--reports -`
    quick: bool = False

    def all_changes(self) -> list[Change]:
        """Its own changes, after those that every framework can have."""
        script = f"#!/bin/sh\nset -e\n{self.command}\n"
        return [
            harmless(Change("nothing else", {"NOTES": "A change to no code.\n"}, quick=True)),
            Change("the flake now always fails", {"broken": "\n"}, quick=True),
            Change("a chained command fails", command=f"sh -c {shlex.quote(self.command + ' && false')}"),
            Change("a script's next step fails", {"check": script + "false\n"}, command="sh check"),
            harmless(Change("a script, and nothing else", {"check": script}, command="sh check"), one_run=False),
            *self.changes,
        ]

"""Everything that the fake remembers about its one repository."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Callable

from . import markdown
from .objects import Objects
from .outputs import Result
from .web import Json, Reply


@dataclass
class Settings:
    """What fake_set can change. Each service adds its own."""

    name: str = "acme/shop"
    default_branch: str = "main"
    prefix: str = ""  # of every path of the API
    login: str = "flakeguard"  # whose token the programs hold
    private: bool = False
    has_issues: bool = True
    protected: list[str] = field(default_factory=list)  # globs of branches that the programs may not write
    rate_limit: int | None = None  # None sends no rate-limit headers
    rate_used: int = 0
    rate_window: int = 3600
    max_page: int = 100
    clock_offset: int = 0  # seconds added to the real time


@dataclass
class Job:
    id: int
    name: str
    attempt: int
    conclusion: str | None
    created: int
    started: int
    completed: int
    log: Callable[[], bytes] | None  # None once expired
    copied: bool = False  # listed under an attempt in which it did not run
    stopped_by: str = ""  # as in Mishap
    cell: str = ""
    results: Callable[[], list[Result]] = list  # of every test, for a service that parses reports itself


@dataclass(eq=False)
class Artifact:
    id: int
    name: str
    run: Run
    created: int
    content: Callable[[], bytes]
    form: str = "zip"
    job: Job | None = None  # that uploaded it


@dataclass
class Run:
    id: int
    number: int
    workflow: str
    event: str
    branch: str
    commit: str
    fork: bool | str  # "deleted" has no head repository
    starts: list[int]  # of each attempt
    status: str = "completed"
    jobs: list[Job] = field(default_factory=list)
    artifacts: list[Artifact] = field(default_factory=list)
    recipe: Json = field(default_factory=dict)

    def conclusion(self, attempt: int) -> str | None:
        if self.status != "completed" and attempt == len(self.starts):
            return None
        found = {job.conclusion for job in self.jobs if job.attempt == attempt}
        return next((word for word in ("failure", "cancelled", "success") if word in found), "startup_failure")


@dataclass
class Pull:
    head: str
    base: str
    head_commit: str
    base_commit: str
    draft: bool = False
    merge_commit: str | None = None
    fork: bool = False  # the head is a branch of the outsider's fork


@dataclass
class Issue:
    number: int
    title: str
    body: str | None
    author: str
    created: int
    updated: int
    labels: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    state: str = "open"
    state_reason: str | None = None
    closed: int | None = None
    closed_by: str | None = None
    comments: list[Json] = field(default_factory=list)
    reopenings: int = 0
    pull: Pull | None = None
    gone: str = ""  # "deleted" or "transferred"


class World:
    """A service overrides the methods that name jobs, write logs and number tickets."""

    id = 700100200
    keeps_artifacts = False  # when all of a run's jobs are run again

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.origin = ""
        self.storage = ""
        self.former_names: list[str] = []
        self.workflows: list[str] = []
        self.runs: dict[int, Run] = {}
        self.jobs: dict[int, tuple[Run, Job]] = {}
        self.artifacts: dict[int, Artifact] = {}
        self.issues: dict[int, Issue] = {}  # and pull requests, counted together from 1
        self.labels: dict[str, Json] = {}
        self.downloads: dict[str, tuple[int, str, Callable[[], bytes]]] = {}  # signature: expiry, type, content
        self.rate_reset = 0
        self.pushes = 0
        self.last_id = 101923532000  # real ids do not fit in 32 bits
        self.git = Objects()
        root = self.git.change(None, {"README.md": "# Shop\n"}, "Start the shop", "maintainer", 1577836800)
        self.branches = {self.settings.default_branch: root}

    def now(self) -> int:
        fixed = os.environ.get("FLAKEGUARD_NOW")
        return int(datetime.fromisoformat(fixed).timestamp() if fixed else time.time()) + self.settings.clock_offset

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    @property
    def api(self) -> str:
        return self.origin + self.settings.prefix

    def job_name(self, template: str, cell: str) -> str:
        return (template or "test ({values})").format(cell=cell, values=", ".join(cell.split("-")))

    def log(self, lines: list[str], started: int, failed: bool) -> bytes:
        """A job's log, around the lines that the tests printed."""
        return "".join(line + "\n" for line in lines).encode()

    def mentions(self, text: str, title: bool) -> list[str]:
        """Whom a title, a body or a comment would notify."""
        return [] if title else markdown.mentions(text, escapes=False)

    def next_number(self, pull: bool) -> int:
        return len(self.issues) + 1

    def add_issue(self, author: str, title: str, body: str | None = None, pull: Pull | None = None) -> Issue:
        issue = Issue(self.next_number(bool(pull)), title, body, author, self.now(), self.now(), pull=pull)
        self.issues[len(self.issues) + 1] = issue
        return issue

    def ticket(self, number: int, pull: bool) -> Issue:
        """The kind matters only where issues and pull requests are numbered apart."""
        return self.issues[number]

    def pull_files(self, pull: Pull) -> list[Json]:
        base = pull.base_commit if pull.merge_commit else self.branches.get(pull.base, pull.base_commit)
        return self.git.changes(self.git.merge_base(base, pull.head_commit), pull.head_commit)

    def redirect(self, name: str, media_type: str, content: Callable[[], bytes]) -> Reply:
        """To blob storage, which is another origin and fails the test if it sees the token."""
        signature = f"SIGNED{len(self.downloads):08}"
        self.downloads[signature] = (self.now() + 60, media_type, content)
        return Reply(302, None, {"Location": f"{self.storage}/blob/{name}?sig={signature}"})

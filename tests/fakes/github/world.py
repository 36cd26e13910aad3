"""Everything that the fake remembers about its one repository."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Callable

from .objects import Objects
from .web import Json

BOT = "github-actions[bot]"


@dataclass
class Settings:
    """What fake_set can change."""

    name: str = "acme/shop"
    default_branch: str = "main"
    prefix: str = ""  # /api/v3 on Enterprise Server
    login: str = BOT  # whose token the programs hold
    private: bool = False
    # Left out means none, as in a workflow.
    permissions: dict[str, str] = field(default_factory=lambda: {
        "actions": "read", "checks": "read", "contents": "write", "issues": "write", "pull_requests": "write"})
    has_issues: bool = True
    may_open_pulls: bool = True
    drops_labels: bool = False  # as for a user without push access
    protected: list[str] = field(default_factory=list)  # globs of branches that a ruleset guards
    rate_limit: int | None = 1000  # None sends no rate-limit headers
    rate_used: int = 0
    rate_window: int = 3600
    max_page: int = 100
    lists_expired: bool = False  # Enterprise Server still lists expired artifacts
    omits: list[str] = field(default_factory=list)  # optional fields left out of runs and jobs: run_attempt, steps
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
    stopped_by: str = ""  # a key of STOPS in actions.py


@dataclass(eq=False)
class Artifact:
    id: int
    name: str
    run: Run
    created: int
    content: Callable[[], bytes]
    form: str = "zip"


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
    id = 700100200

    def __init__(self) -> None:
        self.settings = Settings()
        self.origin = ""
        self.storage = ""
        self.former_names: list[str] = []
        self.workflows: list[str] = []
        self.runs: dict[int, Run] = {}
        self.jobs: dict[int, tuple[Run, Job]] = {}
        self.artifacts: dict[int, Artifact] = {}
        self.issues: dict[int, Issue] = {}
        self.labels: dict[str, Json] = {}
        self.downloads: dict[str, tuple[int, str, Callable[[], bytes]]] = {}  # signature: expiry, type, content
        self.rate_reset = 0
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

    @property
    def url(self) -> str:
        return f"{self.api}/repos/{self.settings.name}"

    @property
    def html(self) -> str:
        return f"https://github.example/{self.settings.name}"

    @property
    def owner(self) -> str:
        return self.settings.name.split("/")[0]

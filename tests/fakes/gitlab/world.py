"""What is particular to a project on GitLab."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from fnmatch import fnmatchcase

from service import markdown, world
from service.web import Json
from service.world import Issue, Job, Run

BOT = "project_700100200_bot_5d41402abc4b2a76"


@dataclass
class Settings(world.Settings):
    prefix: str = "/api/v4"
    login: str = BOT
    private: bool = True
    scope: str = "api"  # of the programs' token; or "read_api"
    access_level: int = 30  # of its user: 10 is a guest, 20 a reporter, 30 a developer and 40 a maintainer
    totals: bool = False  # GitLab drops X-Total and rel="last" from a long list, so no client may need them
    stamps: bool = True  # runners before 17.0 put no time on the lines of a log
    zone_hours: int = 0  # a server may give times in its own zone
    object_storage: bool = True  # false serves artifacts with no redirect


@dataclass
class Extra:
    """The "extra" of a recipe. Each glob picks jobs by their cell, or other jobs by their name."""

    child: str = ""  # run in a child pipeline
    depend: bool = False  # the bridge takes the child's status; otherwise the parent is green whatever happens
    downstream: bool = False  # another bridge leads to a project that the token cannot read
    allow_failure: str = ""
    junit_only: str = ""  # the report is under artifacts:reports:junit and not under artifacts:paths
    merged_result: bool = False  # a merge request's pipeline tests its merge with the target


@dataclass(eq=False)
class Pipeline:
    """A run, or the part of it that is in a child pipeline."""

    id: int
    iid: int
    run: Run
    extra: Extra
    source: str
    ref: str
    sha: str
    merge_request: Issue | None = None
    child: Pipeline | None = None
    bridge_ids: tuple[int, int] = (0, 0)  # to the child, and to another project
    retries: list[Job] = field(default_factory=list)  # asked for through the API, and waiting for `fake finish`

    @property
    def is_child(self) -> bool:
        return self.source == "parent_pipeline"

    def jobs(self) -> list[Job]:
        """Every try, oldest first."""
        waiting = self.retries if self.run.status != "completed" else []
        return [job for job in self.run.jobs + waiting
                if not job.copied and picks(self.extra.child, job) == self.is_child]

    def latest_jobs(self) -> list[Job]:
        return list({job.name: job for job in self.jobs()}.values())


def picks(glob: str, job: Job) -> bool:
    return fnmatchcase(job.cell or job.name, glob)


class World(world.World):
    settings: Settings
    keeps_artifacts = True
    fork_id = 700100201

    def __init__(self) -> None:
        super().__init__(Settings())
        self.pipelines: dict[int, Pipeline] = {}
        self.quick_actions: list[Json] = []
        self.state_events: list[Json] = []
        self.removes_source: set[int] = set()  # merge requests whose branch goes when they are merged

    @property
    def html(self) -> str:
        return f"https://gitlab.example/{self.settings.name}"

    def time(self, seconds: int | None) -> str | None:
        """Everything happens a quarter past the second, which a filter in whole seconds must allow for."""
        if seconds is None:
            return None
        moment = datetime.fromtimestamp(seconds + 0.25, timezone(timedelta(hours=self.settings.zone_hours)))
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def job_name(self, template: str, cell: str) -> str:
        shard = re.fullmatch(r"\d+/\d+", cell)
        return super().job_name(template or ("test {cell}" if shard else "test: [{values}]"), cell)

    def tickets(self, pull: bool) -> list[Issue]:
        return [issue for issue in self.issues.values() if bool(issue.pull) == pull]

    def next_number(self, pull: bool) -> int:
        return len(self.tickets(pull)) + 1

    def ticket(self, number: int, pull: bool) -> Issue:
        return self.tickets(pull)[number - 1]

    def mentions(self, text: str, title: bool) -> list[str]:
        """A title is not Markdown, so backticks there hide nothing."""
        return markdown.MENTION.findall(text) if title else markdown.mentions(text, escapes=True)

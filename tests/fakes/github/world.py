"""What is particular to a repository on GitHub."""

from __future__ import annotations

from dataclasses import dataclass, field

from service import world
from service.web import stamp

BOT = "github-actions[bot]"


@dataclass
class Settings(world.Settings):
    """The prefix is /api/v3 on Enterprise Server."""

    login: str = BOT
    rate_limit: int | None = 1000
    # Left out means none, as in a workflow.
    permissions: dict[str, str] = field(default_factory=lambda: {
        "actions": "read", "checks": "read", "contents": "write", "issues": "write", "pull_requests": "write"})
    may_open_pulls: bool = True  # a new repository does not allow it
    message_rule: str = ""  # a ruleset's regular expression for commit messages
    unindexed: list[int] = field(default_factory=list)  # ids of runs that a stale search index leaves out
    drops_labels: bool = False  # as for a user without push access
    lists_expired: bool = False  # Enterprise Server still lists expired artifacts
    omits: list[str] = field(default_factory=list)  # optional fields left out of runs and jobs: run_attempt, steps


class World(world.World):
    settings: Settings

    def __init__(self) -> None:
        super().__init__(Settings())

    @property
    def url(self) -> str:
        return f"{self.api}/repos/{self.settings.name}"

    @property
    def html(self) -> str:
        return f"https://github.example/{self.settings.name}"

    @property
    def owner(self) -> str:
        return self.settings.name.split("/")[0]

    def job_name(self, template: str, cell: str) -> str:
        name = super().job_name(template, cell)
        return name if len(name) <= 100 else name[:97] + "..."

    def log(self, lines: list[str], started: int, failed: bool) -> bytes:
        lines = ["##[group]Run pytest", "\x1b[36;1mpytest\x1b[0m", "##[endgroup]", *lines]
        lines += ["##[error]Process completed with exit code 1."] * failed
        return ("\ufeff" + "".join(f"{stamp(started)[:-1]}.1234567Z {line}\n" for line in lines)).encode()

"""What a test may do and see, at /_fake/VERB."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from . import builder
from .faults import Fault
from .web import Json, stamp
from .world import Issue, Run, World


class Control:
    """Each do_VERB takes the fields of the JSON body as its arguments."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.faults: list[Fault] = []
        self.requests: list[Json] = []
        self.complaints: list[str] = []

    def perform(self, verb: str, fields: Json) -> Any:
        return getattr(self, "do_" + verb.replace("-", "_"))(**fields)

    def find_run(self, run: int) -> Run:
        """By id, or by place among all the runs: 0 is the first built and -1 the last."""
        return self.world.runs.get(run) or list(self.world.runs.values())[run]

    def do_set(self, **changes: Any) -> Json:
        world, old = self.world, self.world.settings
        world.settings = replace(old, **changes)
        if world.settings.name != old.name:
            world.former_names.append(old.name)
        if world.settings.default_branch not in world.branches:
            world.branches[world.settings.default_branch] = world.branches.pop(old.default_branch)
        if any(name.startswith("rate_") for name in changes):
            world.rate_reset = 0
        return {"api": world.api}

    def do_build(self, **description: Any) -> list[Json]:
        return [self.show_run(run) for run in builder.build(self.world, description)]

    def do_commit(self, **fields: Any) -> str:
        return builder.add_commit(self.world, self.world.now(), **fields)

    def do_rerun(self, run: int, jobs: str = "failed", **overrides: Any) -> Json:
        found = self.find_run(run)
        start = max(self.world.now(), found.starts[-1] + 4 * builder.JOB_SECONDS) - 2 * builder.JOB_SECONDS
        builder.rerun(self.world, found, jobs, start, overrides)
        return self.show_run(found)

    def do_finish(self, run: int, **overrides: Any) -> None:
        builder.finish(self.world, self.find_run(run), overrides)

    def do_delete_run(self, run: int) -> None:
        found = self.world.runs.pop(self.find_run(run).id)
        builder.drop_artifacts(self.world, found)
        for job in found.jobs:
            del self.world.jobs[job.id]

    def do_remove_issue(self, number: int, how: str = "deleted") -> None:
        self.world.ticket(number, False).gone = how

    def do_comment(self, number: int, body: str, author: str = "", pull: bool = True) -> None:
        """For a "meanwhile" fault, in which another job comments at the same moment."""
        world = self.world
        world.ticket(number, pull).comments.append(
            {"id": world.new_id(), "author": author or world.settings.login, "body": body, "time": stamp(world.now())})

    def do_delete_comments(self, number: int, pull: bool = True) -> None:
        self.world.ticket(number, pull).comments.clear()

    def do_fault(self, **fields: Any) -> None:
        self.faults.append(Fault(**fields))

    def do_heal(self) -> None:
        self.faults.clear()

    def do_requests(self) -> list[Json]:
        return self.requests

    def do_forget(self) -> None:
        self.requests.clear()

    def do_complaints(self) -> list[str]:
        """Reading them clears them."""
        taken, self.complaints = self.complaints, []
        return taken

    def do_mentions(self) -> list[str]:
        """Whom the tickets and comments of the programs notify."""
        world, found = self.world, []
        for issue in world.issues.values():
            texts = [(issue.author, issue.title, True), (issue.author, issue.body or "", False),
                     *((comment["author"], comment["body"], False) for comment in issue.comments)]
            for author, text, title in texts:
                found += world.mentions(text, title) if author == world.settings.login else []
        return found

    def do_state(self) -> Json:
        world = self.world
        tickets = [self.show_ticket(issue) for issue in world.issues.values() if not issue.gone]
        return {
            "issues": [ticket for ticket in tickets if "head" not in ticket],
            "pulls": [ticket for ticket in tickets if "head" in ticket],
            "branches": {name: {"commit": sha, "files": self.show_files(sha)} for name, sha in world.branches.items()},
            "runs": [self.show_run(run) for run in world.runs.values()],
            "faults": [asdict(fault) for fault in self.faults], "settings": asdict(world.settings)}

    def show_files(self, commit: str) -> dict[str, str]:
        git = self.world.git
        return {path: git.blobs[sha].decode(errors="replace") for path, sha in git.files(commit).items()}

    def show_ticket(self, issue: Issue) -> Json:
        shown = asdict(issue)
        pull = shown.pop("pull")
        if issue.pull:
            shown.update(pull, merged=bool(issue.pull.merge_commit), files=self.world.pull_files(issue.pull))
        return shown

    @staticmethod
    def show_run(run: Run) -> Json:
        ran = [job for job in run.jobs if not job.copied]
        return {"id": run.id, "number": run.number, "commit": run.commit, "created": stamp(run.starts[0]),
                "attempts": len(run.starts), "conclusion": run.conclusion(len(run.starts)), "jobs": len(ran),
                "red_jobs": sum(job.conclusion == "failure" for job in ran), "artifacts": len(run.artifacts)}

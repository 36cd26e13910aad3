"""Turns the runs that a test builds into pipelines, and adds GitLab's own verbs."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from service import builder, control
from service.web import Json, stamp
from service.world import Issue, Job, Run

from .world import Extra, Pipeline, World

SOURCES = {"workflow_dispatch": "web", "pull_request": "merge_request_event", "merge_group": "merge_request_event"}


def merge_request_of(world: World, run: Run) -> Issue:
    builder.open_pull(world, run)
    return next(issue for issue in world.tickets(True) if issue.pull and issue.state == "open"
                and (issue.pull.head, issue.pull.fork) == (run.branch, bool(run.fork)))


def add_pipeline(world: World, run: Run) -> None:
    """A fork's pipeline is one that a maintainer ran in this project: only its merge request gives it away."""
    extra = Extra(**run.recipe["fields"].get("extra", {}))
    source = "merge_request_event" if run.fork else SOURCES.get(run.event, run.event)
    pipeline = Pipeline(run.id, len(world.pipelines) + 1, run, extra, source, run.branch, run.commit,
                        bridge_ids=(world.new_id(), world.new_id()))
    if source == "merge_request_event":
        pipeline.merge_request = issue = merge_request_of(world, run)
        kind = "train" if run.event == "merge_group" else "merge" if extra.merged_result else "head"
        pipeline.ref = f"refs/merge-requests/{issue.number}/{kind}"
        if kind != "head":
            git, target = world.git, world.branches[world.settings.default_branch]
            tree = git.add_tree(git.merged(target, run.commit) or git.files(run.commit))
            pipeline.sha = git.add_commit(tree, [target, run.commit], f"Merge {run.commit} into {target}",
                                          "maintainer", run.starts[0])
    world.pipelines[run.id] = pipeline
    if extra.child:
        pipeline.child = replace(pipeline, id=world.new_id(), iid=pipeline.iid + 1, source="parent_pipeline")
        world.pipelines[pipeline.child.id] = pipeline.child


def settle(world: World) -> None:
    world.pipelines = {key: one for key, one in world.pipelines.items() if one.run.id in world.runs}
    for run in world.runs.values():
        if run.id not in world.pipelines:
            add_pipeline(world, run)
        if run.status == "completed":
            world.pipelines[run.id].retries.clear()
        # Every archive belongs to a job, so a recipe's other artifacts each get a job of their name.
        for artifact in run.artifacts:
            if not artifact.job:
                start = run.starts[-1]
                artifact.job = Job(world.new_id(), artifact.name, len(run.starts), "success", start, start + 5,
                                   start + 60, None)
                builder.add_job(world, run, artifact.job)


class Control(control.Control):
    world: World

    def perform(self, verb: str, fields: Json) -> Any:
        result = super().perform(verb, fields)
        if verb in ("build", "rerun", "finish", "delete-run"):
            settle(self.world)
        return result

    def do_state(self) -> Json:
        pipelines = [{"id": one.id, "iid": one.iid, "ref": one.ref, "sha": one.sha, "source": one.source,
                      "jobs": [{"id": job.id, "name": job.name} for job in one.jobs()]}
                     for one in self.world.pipelines.values()]
        return {**super().do_state(), "pipelines": pipelines}

    def do_quick_actions(self) -> list[Json]:
        """Those that were obeyed, whoever wrote them."""
        return self.world.quick_actions

    def do_system_notes(self, number: int, count: int, hidden: bool = True, pull: bool = True) -> None:
        """A hidden one tells of a link from a project that the reader cannot see."""
        world = self.world
        world.ticket(number, pull).comments += [
            {"id": world.new_id(), "author": "maintainer", "body": "mentioned in issue secret/plans#1",
             "time": stamp(world.now()), "system": True, "hidden": hidden} for _ in range(count)]

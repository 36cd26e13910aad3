"""Makes a history of runs from a short description. The same seed gives the same history."""

from __future__ import annotations

import random
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache, partial

from . import outputs
from .outputs import Result
from .web import Complaint, Json, seconds_of
from .world import Artifact, Job, Pull, Run, World

JOB_SECONDS = 300
# damaged: differs from its digest. oversized: listed as 6 GiB. bomb: unpacks to 64 MiB.
# gone: listed, but the download gives 410. missing: never uploaded.
FORMS = "zip stored raw expired gone corrupt damaged oversized bomb unknown other missing".split()


@dataclass
class Where:
    """Picks jobs. Runs count from 0 within one description; negative numbers count from its end."""

    since: int = 0
    until: int | None = None  # the first run left out
    runs: list[int] | None = None
    every: int = 1  # each Nth run from `since`
    cells: str = "*"
    attempts: list[int] | None = None
    rate: float = 1.0

    def covers(self, dice: random.Random, index: int, count: int, cell: str, attempt: int) -> bool:
        return (index in range(count)[self.since:self.until:self.every] and fnmatchcase(cell, self.cells)
                and (self.runs is None or index in self.runs or index - count in self.runs)
                and (self.attempts is None or attempt in self.attempts) and dice.random() < self.rate)


@dataclass
class Failure(Where):
    message: str = "AssertionError: expected 3, got 2"
    source: str = ""


@dataclass
class Mishap(Where):
    artifact: str = "zip"  # one of FORMS
    log: bool = True  # false has expired
    conclusion: str = ""  # in place of what the tests imply
    stopped_by: str = ""  # "timeout", "fail-fast" or "push": each is "cancelled" here
    seconds: int = JOB_SECONDS


@dataclass
class Recipe:
    seed: int = 1
    runs: int = 30
    now: str = ""  # the last run starts `ago_hours` before this; the default is the fake's clock
    ago_hours: float = 1
    every_hours: float = 6
    runs_per_commit: int = 1
    workflow: str = "CI"
    event: str = "push"
    branch: str = ""
    fork: bool | str = False  # or "deleted"
    status: str = "completed"
    pull: bool = False  # the branch has an open pull request
    push: bool = True  # false tests the commit of the branch's last run again, as another workflow does
    cells: list[str] | int = field(default_factory=lambda: ["ubuntu-3.12"])
    sharded: bool = False  # the tests are dealt among the cells, where otherwise each cell runs them all
    job: str = ""  # with {values} or {cell}; the default is the service's own way
    artifact: str = "junit-{cell}"  # also {attempt} and {job}
    other_jobs: list[str] = field(default_factory=list)  # green, with no report
    other_artifacts: dict[str, dict[str, str]] = field(default_factory=dict)  # name: files, in every run
    passing: int = 5  # tests that never fail
    tests: dict[str, Json | list[Json]] = field(default_factory=dict)  # name: Failure or several
    mishaps: list[Json] = field(default_factory=list)
    rerun: str = ""  # "failed" or "all": what a person does once to each red run
    lists_copies: bool = True  # whether a partial re-run lists the jobs that did not run again
    overwrite: bool = False  # an upload deletes the run's older artifact of that name
    changes: dict[str, Json] = field(default_factory=dict)  # run: the fields of add_commit
    extra: Json = field(default_factory=dict)  # what only one service knows, which reads it from Run.recipe

    def cell_names(self) -> list[str]:
        if isinstance(self.cells, list):
            return self.cells
        return [f"{('ubuntu', 'windows', 'macos')[n % 3]}-3.{10 + n // 3 % 4}-part{1 + n // 12}"
                for n in range(self.cells)]


# A busy project: 191 runs of 34 cells, with 6% of the jobs red.
PRESETS: dict[str, Json] = {"busy": {
    "runs": 191, "cells": 34, "every_hours": 4, "passing": 20, "tests": {
        "tests.test_queue::test_drain": {"rate": 0.025, "message": "TimeoutError: queue not drained"},
        "tests.test_cache::test_evict": {"rate": 0.008, "message": "KeyError: 'oldest'"},
        "tests.test_files::test_lock": {"rate": 0.03, "cells": "windows-*", "message": "PermissionError: in use"},
        "tests.test_cart::test_total": {"since": -4, "source": "shop/cart.py"}}}}


def home_of(branch: str, fork: bool | str) -> str:
    """A fork's branch is among the repository's only while its runs are being built."""
    return f"outsider:{branch}" if fork else branch


def open_pull(world: World, run: Run) -> None:
    fork, base = bool(run.fork), world.settings.default_branch
    if not any(issue.pull and issue.state == "open" and (issue.pull.head, issue.pull.fork) == (run.branch, fork)
               for issue in world.issues.values()):
        world.add_issue("outsider" if fork else "maintainer", f"Merge {run.branch}",
                        pull=Pull(run.branch, base, run.commit, world.branches[base], fork=fork))


def add_commit(world: World, time: int, branch: str = "", files: Json | None = None, subject: str = "Tidy the notes",
               author: str = "maintainer", pull: bool = False, sha: str = "") -> str:
    """Pushes a commit; with `pull`, as the squashed merge of a pull request."""
    branch = branch or world.settings.default_branch
    parent = world.branches.get(branch, world.branches[world.settings.default_branch])
    world.pushes += 1
    edits = {"NOTES.md": f"{world.pushes}\n"} if files is None else files
    sha = world.branches[branch] = world.git.change(parent, edits, subject, author, time, sha)
    if branch != world.settings.default_branch:
        for issue in world.issues.values():
            if issue.pull and issue.state == "open" and branch == home_of(issue.pull.head, issue.pull.fork):
                issue.pull.head_commit = sha
    if pull:
        head = f"change-{world.next_number(True)}"
        issue = world.add_issue(author, subject, pull=Pull(head, branch, sha, parent, merge_commit=sha))
        issue.state, issue.closed_by = "closed", "maintainer"
        issue.created = issue.updated = issue.closed = time
    return sha


def add_job(world: World, run: Run, job: Job) -> None:
    run.jobs.append(job)
    world.jobs[job.id] = (run, job)


def add_artifact(world: World, artifact: Artifact) -> None:
    artifact.run.artifacts.append(artifact)
    world.artifacts[artifact.id] = artifact


def run_job(world: World, run: Run, recipe: Recipe, index: int, cell: str) -> None:
    attempt, started = len(run.starts), run.starts[-1] + 5
    place = (random.Random(f"{recipe.seed} {run.number} {attempt} {cell}"), index, recipe.runs, cell, attempt)
    share = slice(recipe.cell_names().index(cell), None, len(recipe.cell_names())) if recipe.sharded else slice(None)
    results = []
    for test, ways in list(recipe.tests.items())[share]:
        failures = (Failure(**way) for way in (ways if isinstance(ways, list) else [ways]))
        failure = next((one for one in failures if one.covers(*place)), None)
        results.append(Result(test, failure.message, failure.source) if failure else Result(test))
    mishap = next((one for one in (Mishap(**fields) for fields in recipe.mishaps) if one.covers(*place)), Mishap())
    if mishap.artifact not in FORMS:
        raise Complaint(f"unknown form of artifact {mishap.artifact}")
    implied = "failure" if any(result.message for result in results) else "success"
    conclusion = "cancelled" if mishap.stopped_by else mishap.conclusion or implied
    log = partial(world.log, outputs.printed(results), started, conclusion == "failure") if mishap.log else None

    def all_results() -> list[Result]:
        return results + [Result(f"tests.test_steady::test_{number}") for number in range(recipe.passing)[share]]

    @cache
    def content() -> bytes:
        return outputs.archive(outputs.junit(all_results(), started), mishap.artifact)

    job = Job(world.new_id(), world.job_name(recipe.job, cell), attempt,
              conclusion if run.status == "completed" else None, run.starts[-1], started, started + mishap.seconds, log,
              stopped_by=mishap.stopped_by, cell=cell, results=all_results)
    add_job(world, run, job)
    if job.conclusion and mishap.artifact != "missing":
        name = recipe.artifact.format(cell=cell, attempt=attempt, job=job.id) + ".xml" * (mishap.artifact == "raw")
        if recipe.overwrite:
            drop_artifacts(world, run, name)
        add_artifact(world, Artifact(world.new_id(), name, run, job.completed - 3, content, mishap.artifact, job))


def run_attempt(world: World, run: Run, recipe: Recipe, index: int, kept: list[Job]) -> None:
    """Runs the latest attempt's jobs, except that the kept ones are only listed again."""
    attempt, start = len(run.starts), run.starts[-1]
    for job in kept if recipe.lists_copies else ():
        add_job(world, run, replace(job, id=world.new_id(), attempt=attempt, created=start, copied=True))
    names = {job.name for job in kept}
    for cell in recipe.cell_names():
        if world.job_name(recipe.job, cell) not in names:
            run_job(world, run, recipe, index, cell)
    if not kept:
        for name in recipe.other_jobs:
            log = partial(world.log, [], start, False)
            add_job(world, run, Job(world.new_id(), name, attempt, "success", start, start + 5, start + 60, log))
        for name, texts in recipe.other_artifacts.items():
            content = cache(partial(outputs.streamed_zip, {path: text.encode() for path, text in texts.items()}))
            add_artifact(world, Artifact(world.new_id(), name, run, start + 57, content))


def drop_artifacts(world: World, run: Run, name: str = "") -> None:
    for artifact in [artifact for artifact in run.artifacts if name in ("", artifact.name)]:
        run.artifacts.remove(world.artifacts.pop(artifact.id))


def rerun(world: World, run: Run, jobs: str, start: int, overrides: Json) -> None:
    latest = {job.name: job for job in run.jobs}
    kept = [job for job in latest.values() if jobs == "failed" and job.conclusion == "success"]
    if jobs == "all" and not world.keeps_artifacts:
        drop_artifacts(world, run)
    run.starts.append(start)
    run_attempt(world, run, Recipe(**{**run.recipe["fields"], **overrides}), run.recipe["index"], kept)


def finish(world: World, run: Run, overrides: Json) -> None:
    """Completes a run that was built in progress, or the attempt that a request has started."""
    if len(run.starts) > 1:
        run.status = "completed"
        rerun(world, run, "failed", run.starts.pop(), overrides)
        return
    while run.jobs:
        del world.jobs[run.jobs.pop().id]
    drop_artifacts(world, run)
    run.status = "completed"
    run_attempt(world, run, Recipe(**{**run.recipe["fields"], **overrides}), run.recipe["index"], [])


def build(world: World, description: Json) -> list[Run]:
    """Adds the described runs to those that exist."""
    fields = {**(PRESETS[description.pop("preset")] if "preset" in description else {}), **description}
    recipe = Recipe(**fields)
    if recipe.workflow not in world.workflows:
        world.workflows.append(recipe.workflow)
    last = (seconds_of(recipe.now) if recipe.now else world.now()) - recipe.ago_hours * 3600
    branch = recipe.branch or world.settings.default_branch
    home = home_of(branch, recipe.fork)
    changes = {int(index) % recipe.runs: change for index, change in recipe.changes.items()}
    number = max((run.number for run in world.runs.values() if run.workflow == recipe.workflow), default=0)
    runs = []
    for index in range(recipe.runs):
        start = int(last - (recipe.runs - 1 - index) * recipe.every_hours * 3600)
        if not recipe.push:
            commits = [run.commit for run in world.runs.values() if home_of(run.branch, run.fork) == home]
            world.branches[home] = commits[-1]
        elif index in changes or index % recipe.runs_per_commit == 0:
            add_commit(world, start - 10, home, **changes.get(index, {}))
        run = Run(world.new_id(), number + index + 1, recipe.workflow, recipe.event, branch, world.branches[home],
                  recipe.fork, [start], recipe.status, recipe={"fields": fields, "index": index})
        world.runs[run.id] = run
        if recipe.pull:
            open_pull(world, run)
        run_attempt(world, run, recipe, index, [])
        if recipe.rerun and any(job.conclusion == "failure" for job in run.jobs):
            rerun(world, run, recipe.rerun, start + 2 * JOB_SECONDS, {})
        runs.append(run)
    if recipe.fork:
        world.branches.pop(home, None)
    return runs

"""Workflows, runs, jobs, artifacts and logs."""

from __future__ import annotations

import hashlib
import re

from service.outputs import streamed_zip
from service.web import Complaint, Json, Reply, Request, route, seconds_of, stamp
from service.world import Artifact, Job, Run

from .accounts import brief_repository, user
from .web import PAGED, Refusal, not_found, paged
from .world import World

RUN_FILTERS = "actor branch event status created head_sha check_suite_id"
DAY = 86400
STOPS = {
    "timeout": "The job has exceeded the maximum execution time of 5m0s",
    "fail-fast": 'The strategy configuration was canceled because "test.linux" failed',
    "push": "Canceling since a higher priority waiting request for ci-main exists"}


def workflow_file(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower()) + ".yml"


def show_workflow(world: World, name: str) -> Json:
    number = 9000 + world.workflows.index(name)
    path = ".github/workflows/" + workflow_file(name)
    return {
        "id": number, "node_id": f"W_{number}", "name": name, "path": path, "state": "active",
        "created_at": "2020-01-01T00:00:00Z", "updated_at": "2020-01-01T00:00:00Z",
        "url": f"{world.url}/actions/workflows/{number}", "html_url": f"{world.html}/blob/main/{path}",
        "badge_url": f"{world.html}/badge.svg"}


def trimmed(world: World, shown: Json) -> Json:
    return {key: value for key, value in shown.items() if key not in world.settings.omits}


def show_run(world: World, run: Run, attempt: int = 0) -> Json:
    attempt = attempt or len(run.starts)
    url = f"{world.url}/actions/runs/{run.id}"
    workflow = show_workflow(world, run.workflow)
    commit = world.git.commits[run.commit]
    person = {"name": commit.author, "email": f"{commit.author}@example.com"}
    ended = max([job.completed for job in run.jobs if job.attempt == attempt] + [run.starts[attempt - 1]])
    return trimmed(world, {
        "id": run.id, "node_id": f"WFR_{run.id}", "name": run.workflow, "run_number": run.number,
        "run_attempt": attempt, "event": run.event, "head_branch": run.branch, "head_sha": run.commit,
        "path": "dynamic/dependabot/dependabot-updates" if run.event == "dynamic" else workflow["path"],
        "workflow_id": workflow["id"], "workflow_url": workflow["url"],
        "display_title": commit.message.split("\n")[0], "check_suite_id": run.id + 1,
        "status": run.status if attempt == len(run.starts) else "completed", "conclusion": run.conclusion(attempt),
        "created_at": stamp(run.starts[0]), "run_started_at": stamp(run.starts[attempt - 1]),
        "updated_at": stamp(ended), "url": url, "html_url": f"{world.html}/actions/runs/{run.id}",
        **{f"{link}_url": f"{url}/{link}" for link in ("jobs", "logs", "artifacts", "cancel", "rerun", "check_suite")},
        "previous_attempt_url": f"{url}/attempts/{attempt - 1}" if attempt > 1 else None,
        "pull_requests": [], "actor": user(world, commit.author),
        "head_commit": {"id": commit.sha, "tree_id": commit.tree, "message": commit.message,
                        "timestamp": stamp(commit.time), "author": person, "committer": person},
        "repository": brief_repository(world),
        "head_repository": None if run.fork == "deleted" else brief_repository(world, bool(run.fork))})


def show_job(world: World, run: Run, job: Job) -> Json:
    progress = {"status": "completed" if job.conclusion else "in_progress", "conclusion": job.conclusion,
                "started_at": stamp(job.started), "completed_at": stamp(job.completed) if job.conclusion else None}
    return trimmed(world, {
        "id": job.id, "node_id": f"CR_{job.id}", "run_id": run.id, "run_attempt": job.attempt, "name": job.name,
        "workflow_name": run.workflow, "head_branch": run.branch, "head_sha": run.commit, **progress,
        "created_at": stamp(job.created), "run_url": f"{world.url}/actions/runs/{run.id}",
        "url": f"{world.url}/actions/jobs/{job.id}", "check_run_url": f"{world.url}/check-runs/{job.id}",
        "html_url": f"{world.html}/actions/runs/{run.id}/job/{job.id}", "labels": ["ubuntu-latest"],
        "runner_id": 1, "runner_name": "GitHub Actions 1", "runner_group_id": 0, "runner_group_name": "GitHub Actions",
        **({} if job.copied else {"steps": [{"name": "Run the tests", "number": 1, **progress}]})})


def show_artifact(world: World, artifact: Artifact) -> Json:
    run, content = artifact.run, artifact.content()
    url = f"{world.url}/actions/artifacts/{artifact.id}"
    return {
        "id": artifact.id, "node_id": f"A_{artifact.id}", "name": artifact.name, "url": url,
        "size_in_bytes": 6 << 30 if artifact.form == "oversized" else len(content),
        "archive_download_url": f"{url}/zip", "expired": artifact.form == "expired",
        "digest": None if world.settings.prefix else "sha256:" + hashlib.sha256(content).hexdigest(),
        "created_at": stamp(artifact.created), "updated_at": stamp(artifact.created),
        "expires_at": stamp(artifact.created + (1 if artifact.form == "expired" else 90 * DAY)),
        "workflow_run": {"id": run.id, "repository_id": world.id, "head_repository_id": world.id + bool(run.fork),
                         "head_branch": run.branch, "head_sha": run.commit}}


def created_span(text: str) -> tuple[float, float]:
    """The inclusive bounds of a `created` filter. A bare date stands for its whole day."""
    def first(bound: str) -> float:
        return float("-inf") if bound == "*" else seconds_of(bound)

    def last(bound: str) -> float:
        return float("inf") if bound == "*" else seconds_of(bound) + (0 if "T" in bound else DAY - 1)

    moment = r"(?:\*|\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:Z|[-+]\d\d:\d\d)?)?)"
    match = re.fullmatch(rf"([<>]=?)?({moment})(?:\.\.({moment}))?", text)
    if not match:
        raise Complaint(f"cannot read created={text}")
    sign, one, other = match.groups()
    return {">=": (first(one), last("*")), ">": (last(one) + 1, last("*")), "<=": (first("*"), last(one)),
            "<": (first("*"), first(one) - 1)}.get(sign, (first(one), last(other or one)))


def find_workflow(world: World, key: str) -> str:
    for name in world.workflows:
        if key in (workflow_file(name), str(show_workflow(world, name)["id"])):
            return name
    raise not_found()


def find_run(world: World, number: str, attempt: str = "1") -> Run:
    run = world.runs.get(int(number))
    if not run or not 1 <= int(attempt) <= len(run.starts):
        raise not_found()
    return run


@route("GET /actions/workflows", "actions", PAGED)
def list_workflows(world: World, request: Request) -> Reply:
    return paged(world, request, world.workflows, lambda name: show_workflow(world, name), "workflows")


@route("GET /actions/workflows/*", "actions")
def get_workflow(world: World, request: Request, key: str) -> Json:
    return show_workflow(world, find_workflow(world, key))


@route("GET /actions/runs", "actions", f"{PAGED} {RUN_FILTERS} exclude_pull_requests")
@route("GET /actions/workflows/*/runs", "actions", f"{PAGED} {RUN_FILTERS} exclude_pull_requests")
def list_runs(world: World, request: Request, key: str = "") -> Reply:
    workflow = key and find_workflow(world, key)
    filters = {name: request.query[name] for name in RUN_FILTERS.split() if name in request.query}
    low, high = created_span(filters.get("created", "*"))

    def wanted(run: Run) -> bool:
        values = {"actor": [world.git.commits[run.commit].author], "branch": [run.branch], "event": [run.event],
                  "status": [run.status, run.conclusion(len(run.starts)) or ""], "head_sha": [run.commit],
                  "check_suite_id": [str(run.id + 1)]}
        return all(value in values[name] for name, value in filters.items() if name != "created")

    runs = [run for run in world.runs.values()
            if workflow in ("", run.workflow) and low <= run.starts[0] <= high and wanted(run)
            and not (filters and run.id in world.settings.unindexed)]
    runs.sort(key=lambda run: (run.starts[0], run.id), reverse=True)
    total = min(len(runs), 2500) if filters else len(runs)
    return paged(world, request, runs[:1000] if filters else runs, lambda run: show_run(world, run),
                 "workflow_runs", total)


@route("GET /actions/runs/#", "actions", "exclude_pull_requests")
@route("GET /actions/runs/#/attempts/#", "actions", "exclude_pull_requests")
def get_run(world: World, request: Request, number: str, attempt: str = "") -> Json:
    run = find_run(world, number, attempt or "1")
    shown = show_run(world, run, int(attempt or 0))
    if attempt:
        shown["jobs_url"] = f"{shown['url']}/attempts/{attempt}/jobs"
    return shown


@route("GET /actions/runs/#/jobs", "actions", PAGED + "filter")
@route("GET /actions/runs/#/attempts/#/jobs", "actions", PAGED)
def list_jobs(world: World, request: Request, number: str, attempt: str = "") -> Reply:
    run = find_run(world, number, attempt or "1")
    jobs = [job for job in run.jobs
            if request.query.get("filter") == "all" or job.attempt == int(attempt or len(run.starts))]
    return paged(world, request, jobs, lambda job: show_job(world, run, job), "jobs")


@route("POST /actions/runs/#/rerun-failed-jobs", "actions", fields="enable_debug_logging")
def rerun_failed_jobs(world: World, request: Request, number: str) -> Reply:
    """The new attempt has no jobs until a test lets it finish."""
    run = find_run(world, number)
    if run.status != "completed":
        raise Refusal(403, "This workflow is already running")
    if run.conclusion(len(run.starts)) == "success":
        raise Refusal(403, "This workflow run cannot be retried")
    run.starts.append(max(world.now(), *(job.completed + 1 for job in run.jobs)))
    run.status = "queued"
    return Reply(201, {})


@route("GET /actions/jobs/#", "actions")
def get_job(world: World, request: Request, number: str) -> Json:
    if int(number) not in world.jobs:
        raise not_found()
    return show_job(world, *world.jobs[int(number)])


@route("GET /check-runs/#/annotations", "checks", PAGED)
def list_annotations(world: World, request: Request, number: str) -> Reply:
    if int(number) not in world.jobs:
        raise not_found()
    _, job = world.jobs[int(number)]
    messages = [STOPS[job.stopped_by], "The operation was canceled."] if job.stopped_by else []
    return paged(world, request, messages, lambda message: {
        "path": ".github", "start_line": 1, "end_line": 1, "start_column": None, "end_column": None,
        "annotation_level": "failure", "title": "", "message": message, "raw_details": "",
        "blob_href": f"{world.html}/blob/main/.github"})


@route("GET /actions/artifacts", "actions", PAGED + "name")
@route("GET /actions/runs/#/artifacts", "actions", PAGED + "name")
def list_artifacts(world: World, request: Request, number: str = "") -> Reply:
    found = [artifact for artifact in (find_run(world, number).artifacts if number else world.artifacts.values())
             if request.query.get("name", artifact.name) == artifact.name
             and (artifact.form != "expired" or world.settings.lists_expired)]
    return paged(world, request, found[::-1], lambda artifact: show_artifact(world, artifact), "artifacts")


@route("GET /actions/artifacts/#", "actions")
def get_artifact(world: World, request: Request, number: str) -> Json:
    artifact = world.artifacts.get(int(number))
    if not artifact or (artifact.form == "expired" and not world.settings.lists_expired):
        raise not_found()
    return show_artifact(world, artifact)


@route("GET /actions/artifacts/#/zip", "actions")
def download_artifact(world: World, request: Request, number: str) -> Reply:
    artifact = world.artifacts.get(int(number))
    if not artifact:
        raise not_found()
    if artifact.form in ("expired", "gone"):
        raise Refusal(410, "Artifact has expired")
    if artifact.form == "raw":
        return world.redirect(f"{number}.xml", "application/xml", artifact.content)
    if artifact.form == "damaged":
        damaged = artifact.content()[:-1] + b"!"
        return world.redirect(f"{number}.zip", "application/zip", lambda: damaged)
    return world.redirect(f"{number}.zip", "application/zip", artifact.content)


@route("GET /actions/jobs/#/logs", "actions")
def download_log(world: World, request: Request, number: str) -> Reply:
    _, job = world.jobs.get(int(number), (None, None))
    if not job or not job.conclusion:
        raise not_found()
    if not job.log:
        raise Refusal(410, "Server Error")
    return world.redirect(f"{number}.txt", "text/plain", job.log)


@route("GET /actions/runs/#/attempts/#/logs", "actions")
def download_logs(world: World, request: Request, number: str, attempt: str) -> Reply:
    jobs = [job for job in find_run(world, number, attempt).jobs if job.attempt == int(attempt) and not job.copied]
    logs = {f"{place}_{job.name}.txt": job.log() for place, job in enumerate(jobs) if job.log}
    if not logs:
        raise Refusal(410, "Server Error")
    return world.redirect(f"logs_{number}.zip", "application/zip", lambda: streamed_zip(logs))

"""Pipelines, bridges, jobs, artifacts, test reports and logs."""

from __future__ import annotations

import io
import re
import zipfile
from dataclasses import replace

from service.outputs import Result
from service.web import Json, Reply, Request, route, stamp
from service.world import Artifact, Job

from .accounts import DEVELOPER, need, user
from .repository import show_commit
from .web import PAGED, TIMES, Refusal, choice, flag, forbidden, not_found, paged, repeated, time_filter
from .world import Pipeline, World, picks

DAY = 86400
SCOPE = "scope scope[] pipeline_id "
STATUSES = {"success": "success", "cancelled": "canceled", "skipped": "skipped", "manual": "manual"}
FINISHED = ("success", "failed", "canceled")


def timed_out(job: Job) -> bool:
    return job.stopped_by == "timeout" or job.conclusion == "timed_out"


def job_status(job: Job) -> str:
    """A conclusion that is no status, such as runner_system_failure, is the reason of a failure."""
    if not job.conclusion:
        return "running" if job.started else "pending"
    return "failed" if timed_out(job) else STATUSES.get(job.conclusion, "failed")


def may_fail(pipeline: Pipeline, job: Job) -> bool:
    return picks(pipeline.extra.allow_failure, job) or job.conclusion == "manual"


def bridge_status(pipeline: Pipeline) -> str:
    return status(pipeline.child) if pipeline.child and pipeline.extra.depend else "success"


def status(pipeline: Pipeline) -> str:
    found = {job_status(job) for job in pipeline.latest_jobs() if not (job.conclusion and may_fail(pipeline, job))}
    found = {"running" if word == "pending" else word for word in (*found, bridge_status(pipeline))}
    return next(word for word in ("running", "failed", "canceled", "success") if word in found)


def updated(pipeline: Pipeline) -> int:
    times = [job.completed if job.conclusion else job.created for job in pipeline.jobs()]
    times += [updated(pipeline.child)] if pipeline.child and pipeline.extra.depend else []
    return max(times, default=pipeline.run.starts[0])


def show_listed(world: World, pipeline: Pipeline) -> Json:
    return {"id": pipeline.id, "iid": pipeline.iid, "project_id": world.id, "sha": pipeline.sha, "ref": pipeline.ref,
            "status": status(pipeline), "source": pipeline.source, "created_at": world.time(pipeline.run.starts[0]),
            "updated_at": world.time(updated(pipeline)), "web_url": f"{world.html}/-/pipelines/{pipeline.id}"}


def show_named(world: World, pipeline: Pipeline) -> Json:
    """A pipeline has a name only if workflow:name gives it one."""
    return {**show_listed(world, pipeline), "name": pipeline.run.recipe["fields"].get("workflow")}


def show_pipeline(world: World, pipeline: Pipeline) -> Json:
    word, start = status(pipeline), pipeline.run.starts[0]
    end = updated(pipeline) if word in FINISHED else None
    commit = world.git.commits[pipeline.run.commit]
    return {**show_named(world, pipeline), "before_sha": next(iter(commit.parents), "0" * 40), "tag": False,
            "yaml_errors": None, "user": user(commit.author), "started_at": world.time(start),
            "finished_at": world.time(end), "committed_at": None, "duration": end and end - start,
            "queued_duration": 5, "coverage": None, "detailed_status": {"group": word, "label": word, "text": word}}


def find_pipeline(world: World, number: str) -> Pipeline:
    if int(number) not in world.pipelines:
        raise not_found()
    return world.pipelines[int(number)]


@route("GET /pipelines", "", PAGED + TIMES + "scope status ref sha source name order_by sort")
def list_pipelines(world: World, request: Request) -> Reply:
    query, in_time = request.query, time_filter(request)
    scope, order = choice(query, "scope", "all finished running"), choice(query, "order_by", "id updated_at")

    def wanted(pipeline: Pipeline) -> bool:
        values = {"ref": pipeline.ref, "sha": pipeline.sha, "source": pipeline.source, "status": status(pipeline),
                  "name": pipeline.run.recipe["fields"].get("workflow")}
        # Newer servers also give the pipelines of the merge requests from that branch.
        if pipeline.merge_request and not pipeline.run.fork and query.get("ref") == pipeline.run.branch:
            values["ref"] = pipeline.run.branch
        return (all(query.get(name, value) == value for name, value in values.items())
                and (not pipeline.is_child or "source" in query) and in_time(pipeline.run.starts[0], updated(pipeline))
                and scope in ("all", "finished" if values["status"] in FINISHED else values["status"]))

    found = sorted(filter(wanted, world.pipelines.values()), reverse=choice(query, "sort", "desc asc") == "desc",
                   key=lambda pipeline: (updated(pipeline) if order == "updated_at" else 0, pipeline.id))
    return paged(world, request, found, lambda pipeline: show_named(world, pipeline))


@route("GET /pipelines/#", "")
def get_pipeline(world: World, request: Request, number: str) -> Json:
    return show_pipeline(world, find_pipeline(world, number))


def upload(pipeline: Pipeline, job: Job) -> Artifact | None:
    """A job that timed out or was cancelled uploads nothing, even with `when: always`."""
    if timed_out(job) or job_status(job) not in ("success", "failed"):
        return None
    return next((one for one in pipeline.run.artifacts if one.job is job and one.form != "expired"), None)


def archive(pipeline: Pipeline, job: Job) -> Artifact | None:
    artifact = upload(pipeline, job)
    return None if not artifact or artifact.form == "raw" or picks(pipeline.extra.junit_only, job) else artifact


def show_basic_job(world: World, pipeline: Pipeline, job: Job) -> Json:
    word = job_status(job)
    ran = word not in ("pending", "skipped", "manual")
    shown = {
        "id": job.id, "name": job.name, "stage": "test", "status": word, "ref": pipeline.ref, "tag": False,
        "allow_failure": may_fail(pipeline, job), "coverage": None, "created_at": world.time(job.created),
        "started_at": world.time(job.started if ran else None), "erased_at": None, "queued_duration": 5.0,
        "finished_at": world.time(job.completed if word in FINISHED else None),
        "duration": float(job.completed - job.started) if ran else None, "user": user("maintainer"),
        "commit": show_commit(world, pipeline.sha), "pipeline": show_listed(world, pipeline),
        "web_url": f"{world.html}/-/jobs/{job.id}", "project": {"ci_job_token_scope_enabled": False}}
    if word == "failed":
        reason = "script_failure" if job.conclusion == "failure" else job.conclusion
        shown["failure_reason"] = "job_execution_timeout" if timed_out(job) else reason
    return shown


def show_job(world: World, pipeline: Pipeline, job: Job) -> Json:
    shown = {**show_basic_job(world, pipeline, job), "tag_list": [], "archived": False, "runner": None}
    files: list[tuple[str, str, str | None, int]] = []
    if job.log and job.conclusion:
        files.append(("trace", "job.log", None, 2000))
    if upload(pipeline, job) and job.cell:
        files.append(("junit", "junit.xml.gz", "gzip", 300))
    if artifact := archive(pipeline, job):
        size = 6 << 30 if artifact.form == "oversized" else len(artifact.content())
        shown["artifacts_file"] = {"filename": "artifacts.zip", "size": size}
        files += [("archive", "artifacts.zip", "zip", size), ("metadata", "metadata.gz", "gzip", 160)]
    shown["artifacts"] = [dict(zip(("file_type", "filename", "file_format", "size"), file)) for file in files]
    ends = [one.created + (1 if one.form == "expired" else 30 * DAY)
            for one in pipeline.run.artifacts if one.job is job]
    return {**shown, "artifacts_expire_at": world.time(next(iter(ends), None))}


def newest_first(world: World, request: Request, jobs: list[tuple[Pipeline, Job]]) -> Reply:
    scopes = repeated(request, "scope")
    found = sorted((pair for pair in jobs if not scopes or job_status(pair[1]) in scopes), key=lambda pair: -pair[1].id)
    return paged(world, request, found, lambda pair: show_job(world, *pair))


@route("GET /pipelines/#/jobs", "job", PAGED + SCOPE + "include_retried")
def list_jobs(world: World, request: Request, number: str) -> Reply:
    pipeline = find_pipeline(world, number)
    jobs = pipeline.jobs() if flag(request.query, "include_retried") else pipeline.latest_jobs()
    return newest_first(world, request, [(pipeline, job) for job in jobs])


@route("GET /jobs", "job", PAGED + SCOPE)
def list_all_jobs(world: World, request: Request) -> Reply:
    return newest_first(world, request, [(one, job) for one in world.pipelines.values() for job in one.jobs()])


@route("GET /pipelines/#/bridges", "", PAGED + SCOPE)
def list_bridges(world: World, request: Request, number: str) -> Reply:
    pipeline = find_pipeline(world, number)
    start = pipeline.run.starts[0]

    def bridge(place: int, name: str, word: str, downstream: Json) -> Json:
        job = Job(pipeline.bridge_ids[place], name, 1, "success", start, start + 1, start + 2, None)
        return {**show_basic_job(world, pipeline, job), "status": word, "downstream_pipeline": downstream}

    bridges = []
    if pipeline.extra.downstream and not pipeline.is_child:
        bridges.append(bridge(1, "deploy", "success", {
            **show_listed(world, pipeline), "id": 17, "project_id": 4242, "source": "pipeline", "status": "failed",
            "web_url": "https://gitlab.example/secret/plans/-/pipelines/17"}))
    if pipeline.child:
        bridges.append(bridge(0, "suite", bridge_status(pipeline), show_listed(world, pipeline.child)))
    scopes = repeated(request, "scope")
    return paged(world, request, [one for one in bridges if not scopes or one["status"] in scopes])


def find_job(world: World, number: str) -> tuple[Pipeline, Job]:
    known = world.jobs.get(int(number))
    top = known and world.pipelines[known[0].id]
    for pipeline in [top, top.child or top] if top else world.pipelines.values():
        for job in pipeline.jobs():
            if job.id == int(number):
                return pipeline, job
    raise not_found()


@route("GET /jobs/#", "")
def get_job(world: World, request: Request, number: str) -> Json:
    return show_job(world, *find_job(world, number))


def retry(world: World, pipeline: Pipeline, job: Job) -> Job:
    """The new try is pending until a test lets the run finish."""
    run = pipeline.run
    if run.status == "completed":
        run.starts.append(max(world.now(), *(one.completed + 1 for one in run.jobs)))
        run.status = "queued"
    pipeline.retries.append(replace(job, id=world.new_id(), conclusion=None, stopped_by="", log=None,
                                    created=run.starts[-1], started=0))
    return pipeline.retries[-1]


@route("POST /jobs/#/retry", "")
def retry_job(world: World, request: Request, number: str) -> Reply:
    pipeline, job = find_job(world, number)
    need(world, request, DEVELOPER)
    if job_status(job) not in FINISHED or job not in pipeline.latest_jobs() or pipeline.ref.endswith("/train"):
        raise forbidden("Job is not retryable")
    return Reply(201, show_job(world, pipeline, retry(world, pipeline, job)))


@route("POST /pipelines/#/retry", "")
def retry_pipeline(world: World, request: Request, number: str) -> Reply:
    pipeline = find_pipeline(world, number)
    need(world, request, DEVELOPER)
    for job in [] if pipeline.ref.endswith("/train") else pipeline.latest_jobs():
        if job_status(job) in ("failed", "canceled"):
            retry(world, pipeline, job)
    return Reply(201, show_pipeline(world, pipeline))


def find_archive(world: World, number: str) -> Artifact:
    artifact = archive(*find_job(world, number))
    if not artifact or artifact.form == "gone":
        raise Refusal(404, "404 Not Found")
    return artifact


@route("GET /jobs/#/artifacts", "job")
def download_archive(world: World, request: Request, number: str) -> Reply:
    artifact = find_archive(world, number)
    if world.settings.object_storage:
        return world.redirect(f"{number}/artifacts.zip", "application/octet-stream", artifact.content)
    return Reply(200, artifact.content(), {"Content-Type": "application/zip"})


@route("GET /jobs/#/artifacts/**", "job")
def download_file(world: World, request: Request, number: str, path: str) -> Reply:
    try:
        content = zipfile.ZipFile(io.BytesIO(find_archive(world, number).content())).read(path)
    except (KeyError, zipfile.BadZipFile):
        raise Refusal(404, "404 Not Found") from None
    return Reply(200, content, {"Content-Type": "application/octet-stream"})


def trace(job: Job, printed: str, stamps: bool) -> str:
    """A long line comes in two pieces, as when a runner flushes in the middle of one."""
    green, clear = "\x1b[32;1m", "\x1b[0K"
    ending = {"success": f"{green}Job succeeded", "canceled": "\x1b[31;1mERROR: Job failed: canceled"}.get(
        job_status(job), "\x1b[31;1mERROR: Job failed: "
        + ("execution took longer than 5m0s seconds" if timed_out(job) else "exit code 1"))
    lines = [[f"{clear}Running with gitlab-runner 19.3.0\x1b[0;m"],
             [f"section_start:{job.started}:step_script[collapsed=true]\r{clear}", 'Executing "step_script" stage'],
             [f"{green}$ pytest\x1b[0;m"],
             *([line[:50], line[50:]] if len(line) > 50 else [line] for line in printed.split("\n")[:-1])]
    if job.conclusion:
        lines.append([f"section_end:{job.completed}:step_script\r{clear}", ending + "\x1b[0;m"])
    if not stamps:
        return "".join("".join(pieces) + "\n" for pieces in lines)
    return "".join(f"{stamp(job.started)[:-1]}.123456Z 01O{'+' if place else ' '}{piece}\n"
                   for pieces in lines for place, piece in enumerate(pieces))


@route("GET /jobs/#/trace", "")
def get_trace(world: World, request: Request, number: str) -> Reply:
    """The manual promises 404 for a job with no log, but the code gives 200 and nothing."""
    _, job = find_job(world, number)
    text = trace(job, job.log().decode(), world.settings.stamps) if job.log else ""
    return Reply(200, text.encode(), {"Content-Type": "text/plain"})


def suites(pipeline: Pipeline) -> dict[str, list[Job]]:
    """Only the latest try of each job is read. Shards are one suite, and the cells of a matrix one each."""
    found: dict[str, list[Job]] = {}
    for job in pipeline.latest_jobs():
        if job.cell and upload(pipeline, job):
            found.setdefault(re.sub(r" \d+/\d+$", "", job.name), []).append(job)
    return found


def results_of(jobs: list[Job]) -> list[Result]:
    return [result for job in jobs for result in job.results()]


def totals(jobs: list[Job]) -> Json:
    results = results_of(jobs)
    failed = sum(result.message is not None for result in results)
    return {"total_time": len(results) / 4, "total_count": len(results), "success_count": len(results) - failed,
            "failed_count": failed, "skipped_count": 0, "error_count": 0}


def show_case(result: Result) -> Json:
    classname, _, name = result.test.partition("::")
    failed = result.message is not None
    return {"status": "failed" if failed else "success", "name": name, "classname": classname, "file": None,
            "execution_time": 0.25, "system_output": result.traceback if failed else None, "stack_trace": None,
            "recent_failures": None}


@route("GET /pipelines/#/test_report", "")
def get_test_report(world: World, request: Request, number: str) -> Json:
    found = suites(find_pipeline(world, number))
    return {**totals(sum(found.values(), [])), "test_suites": [
        {"name": name, **totals(jobs), "suite_error": None, "test_cases": list(map(show_case, results_of(jobs)))}
        for name, jobs in found.items()]}


@route("GET /pipelines/#/test_report_summary", "")
def get_test_report_summary(world: World, request: Request, number: str) -> Json:
    found = suites(find_pipeline(world, number))
    total = {re.sub("^total_|_count$", "", key): value for key, value in totals(sum(found.values(), [])).items()}
    return {"total": {**total, "suite_error": None}, "test_suites": [
        {"name": name, **totals(jobs), "suite_error": None, "build_ids": [job.id for job in jobs]}
        for name, jobs in found.items()]}

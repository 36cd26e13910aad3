"""The objects that Jenkins exports, and a build's files. A function in them is called only when asked for."""

from __future__ import annotations

import hashlib
from functools import partial
from typing import Callable
from urllib.parse import quote

from service import outputs
from service.outputs import Result
from service.web import Json, stamp
from service.world import Job

from .world import Build, World, is_change

WORKFLOW = "org.jenkinsci.plugins.workflow."
CLASSES = {  # of a job and of its builds
    "multibranch": (WORKFLOW + "job.WorkflowJob", WORKFLOW + "job.WorkflowRun"),
    "pipeline": (WORKFLOW + "job.WorkflowJob", WORKFLOW + "job.WorkflowRun"),
    "freestyle": ("hudson.model.FreeStyleProject", "hudson.model.FreeStyleBuild"),
    "matrix": ("hudson.matrix.MatrixProject", "hudson.matrix.MatrixBuild"),
    "maven": ("hudson.maven.MavenModuleSet", "hudson.maven.MavenModuleSetBuild")}


def url_of(world: World, path: str, branch: str = "") -> str:
    names = [*path.split("/"), branch]
    return world.settings.root_url + "".join(f"/job/{quote(name, safe='')}" for name in names if name) + "/"


def is_pipeline(world: World) -> bool:
    return world.settings.kind in ("multibranch", "pipeline")


def results_of(build: Build, job: Job) -> list[list[Result]]:
    """Those of each file that the job left."""
    if not any(artifact.job is job for artifact in build.run.artifacts):
        return []
    return [[result] for result in job.results()] if build.extra.split else [job.results()]


def case(world: World, result: Result, flaky: list[str]) -> Json:
    classname, _, name = result.test.partition("::")
    passed, failed = ("FIXED", "REGRESSION") if world.settings.old_junit else ("PASSED", "FAILED")
    return {"age": 0, "className": classname, "duration": 0.25, "errorDetails": result.message,
            "errorStackTrace": result.message and result.traceback, "failedSince": 0,
            "flakyFailures": [{"message": "TimeoutException"}] * (result.test in flaky), "name": name,
            "rerunFailures": [], "skipped": False, "skippedMessage": None,
            "status": passed if result.message is None else failed,
            "stderr": None, "stdout": "output that nobody should ask for"}


def test_report(world: World, build: Build, jobs: list[Job]) -> Json | None:
    extra = build.extra
    files = [(job, results) for job in jobs for results in results_of(build, job) if extra.report]
    if not files:
        return None
    total = sum(len(results) for _, results in files)
    failed = sum(result.message is not None for _, results in files for result in results)

    def suite(job: Job, results: list[Result]) -> Json:
        return {"cases": [partial(case, world, result, extra.flaky) for result in results], "duration": 1.0,
                "enclosingBlockNames": [block.format(cell=job.cell) for block in extra.blocks] * is_pipeline(world),
                "name": "pytest", "timestamp": stamp(job.started)[:-1]}

    suites = [partial(suite, *file) for file in files]
    if world.settings.kind == "maven":
        return {"_class": "hudson.maven.reporters.SurefireAggregatedReport", "failCount": failed, "skipCount": 0,
                "totalCount": total, "childReports": [{"child": {"number": build.number}, "result": {"suites": [one]}}
                                                      for one in suites]}
    return {"_class": "hudson.tasks.junit.TestResult", "duration": 1.0, "empty": False, "failCount": failed,
            "passCount": total - failed, "skipCount": 0, "suites": suites}


def files_of(build: Build, jobs: list[Job]) -> dict[str, Callable[[], bytes]]:
    files: dict[str, Callable[[], bytes]] = {"dist/shop.jar": lambda: b"PK"}
    for job in jobs if build.extra.archive else ():
        for index, results in enumerate(results_of(build, job)):
            files[f"reports/{job.cell}/junit {index}.xml"] = partial(outputs.junit, results, job.started)
    return files


def log_of(build: Build, jobs: list[Job]) -> bytes:
    noise = b"Downloading a dependency.......\n" * (build.extra.log_megabytes << 15)
    threw = len(jobs) > 1 and result_of(build, jobs) == "FAILURE"
    failed = [job.cell for job in jobs if threw and job.conclusion == "failure"]
    return (b"Started by an SCM change\n" + noise + b"".join(job.log() for job in jobs if job.log)
            + "".join(f"Failed in branch {cell}\n" for cell in failed).encode()
            + f"Finished: {result_of(build, jobs)}\n".encode())


def result_of(build: Build, jobs: list[Job]) -> str | None:
    """A pipeline that still runs may have one already."""
    found = {job.conclusion for job in jobs}
    failed_tests = any(result.message is not None for job in jobs for result in job.results())
    if build.running:
        return "UNSTABLE" if failed_tests else None
    if "cancelled" in found:
        return "ABORTED"
    if "failure" in found:
        return build.extra.red if failed_tests and build.extra.report else "FAILURE"
    return "NOT_BUILT" if found <= {"skipped"} else "SUCCESS"


def checkout(build: Build, name: str) -> Json:
    own = name == "shop"
    merged = own and is_change(build.run)
    other = hashlib.sha1(f"{name} {merged and build.id}".encode()).hexdigest()
    commit = build.run.commit if own and not merged else other
    branch = build.branch or f"refs/remotes/origin/{build.run.branch}" if own else "master"
    return {"_class": "hudson.plugins.git.util.BuildData", "remoteUrls": [f"git@git.example:acme/{name}.git"],
            "lastBuiltRevision": {"SHA1": commit, "branch": [{"SHA1": commit, "name": branch}]}}


def actions_of(world: World, build: Build, jobs: list[Job]) -> list[Json]:
    run, report = build.run, test_report(world, build, jobs)
    trigger = "TimerTrigger$TimerTriggerCause" if run.event == "schedule" else "SCMTrigger$SCMTriggerCause"
    actions: list[Json] = [
        {"_class": "hudson.model.CauseAction",
         "causes": [{"_class": f"hudson.triggers.{trigger}", "shortDescription": "Started"}]},
        {}, {"_class": "hudson.model.ParametersAction",
             "parameters": [{"name": name} for name in build.extra.parameters]},
        *(checkout(build, name) for name in build.extra.checkouts)]
    if build.branch:
        actions.append({"_class": "jenkins.scm.api.SCMRevisionAction",
                        "revision": {"pullHash" if is_change(run) else "hash": run.commit}})
    if report:
        actions.append({"_class": "hudson.tasks.junit.TestResultAction", "failCount": report["failCount"],
                        "totalCount": report.get("totalCount") or report["failCount"] + report["passCount"],
                        "skipCount": 0, "urlName": "testReport"})
    for reason in {job.stopped_by for job in jobs} - {""}:
        cause = (WORKFLOW + "steps.TimeoutStepExecution$ExceededTimeout" if reason == "timeout"
                 else "jenkins.model.CauseOfInterruption$UserInterruption")
        actions.append({"_class": "jenkins.model.InterruptedBuildAction", "causes": [{"_class": cause}]})
    return actions


def build_page(world: World, build: Build, configuration: Job | None = None) -> Json:
    page: Json
    jobs = [configuration] if configuration else build.jobs
    is_parent = world.settings.kind == "matrix" and not configuration
    below = quote(configuration.cell, safe="=,") + "/" if configuration else ""
    page = {"_class": "hudson.matrix.MatrixRun" if configuration else CLASSES[world.settings.kind][1],
            "actions": lambda: actions_of(world, build, jobs),
            "artifacts": lambda: [{"fileName": path.rpartition("/")[2], "relativePath": path}
                                  for path in files_of(build, [] if is_parent else jobs)],
            "building": build.running, "duration": 0 if build.running else 305000, "inProgress": build.running,
            "number": build.number, "result": lambda: result_of(build, jobs), "timestamp": build.started * 1000 + 123,
            "url": f"{url_of(world, world.settings.name, build.branch)}{below}{build.number}/",
            "changeSets": []}
    if not is_pipeline(world):
        page["changeSet"] = {"items": [], "kind": "git"}
    if is_parent:
        # After a partial rebuild, those of the earlier build stand in for the rest.
        latest = {job.cell: job for job in build.run.jobs if job.attempt <= build.attempt and not job.copied}
        page["runs"] = lambda: [build_page(world, world.numbered[build.run.id, job.attempt], job)
                                for job in latest.values()]
    return page


def job_page(world: World, branch: str, builds: list[Build]) -> Json:
    settings = world.settings
    pages = [partial(build_page, world, build) for build in builds]
    page: Json = {"_class": CLASSES[settings.kind][0], "actions": [{}],
                  "name": branch or settings.name.rpartition("/")[2],
                  "fullName": f"{settings.name}/{branch}".rstrip("/"), "url": url_of(world, settings.name, branch),
                  "color": "blue", "allBuilds": pages, "builds": pages[:100], "lastBuild": pages[0] if pages else None,
                  "firstBuild": pages[-1] if pages else None, "nextBuildNumber": world.last_numbers.get(branch, 0) + 1,
                  "property": []}
    if settings.kind == "matrix":
        page["activeConfigurations"] = [{"name": job.cell} for build in builds[:1] for job in build.jobs]
    if branch:
        head = "PullRequestSCMHead" if is_change(builds[0].run) else "BranchSCMHead"
        page["property"] = [{"_class": WORKFLOW + "multibranch.BranchJobProperty", "branch": {
            "head": {"_class": f"org.jenkinsci.plugins.github_branch_source.{head}", "name": branch}}}]
    if branch == settings.default_branch:
        page["actions"].append({"_class": "jenkins.scm.api.metadata.PrimaryInstanceMetadataAction"})
    return page


def project_page(world: World) -> Json:
    name, builds = world.settings.name, world.builds()
    if world.settings.kind != "multibranch":
        return job_page(world, "", builds.get("", []))
    return {"_class": WORKFLOW + "multibranch.WorkflowMultiBranchProject", "name": name.rpartition("/")[2],
            "fullName": name, "url": url_of(world, name), "sources": [{"source": {"id": "1"}}],
            "jobs": [partial(job_page, world, branch, builds[branch]) for branch in sorted(builds)]}


def folder_page(world: World, depth: int) -> Json:
    """The server itself is at depth 0."""
    names = world.settings.name.split("/")
    path = "/".join(names[:depth])
    inner = partial(project_page, world) if depth + 1 == len(names) else partial(folder_page, world, depth + 1)
    return {"_class": "com.cloudbees.hudson.plugins.folder.Folder" if depth else "hudson.model.Hudson",
            "name": path.rpartition("/")[2], "fullName": path, "url": url_of(world, path), "jobs": [inner]}

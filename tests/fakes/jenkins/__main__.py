"""Serves the fake Jenkins."""

from __future__ import annotations

from base64 import b64encode
from html import escape
from typing import Any
from urllib.parse import unquote

from service import control, outputs
from service.server import Service, serve
from service.web import Complaint, Json, Refusal, Reply, Request
from service.world import Run

from . import pages, tree
from .world import Build, World

TOKEN = "11f4c3a9d27b05e6f8a1c0de94b7325d6e"


def basic(user: str, token: str) -> str:
    return "Basic " + b64encode(f"{user}:{token}".encode()).decode()


def html_error(status: int, message: str) -> Reply:
    return Reply(status, f"<html><body><h2>HTTP ERROR {status} {escape(message)}</h2></body></html>".encode(),
                 {"Content-Type": "text/html;charset=utf-8"})


def found(value: Any) -> Any:
    if value is None:
        raise Refusal(html_error(404, "Not Found"))
    return value


class Control(control.Control):
    world: World

    def show_run(self, run: Run) -> Json:  # type: ignore[override]
        """Its id is that of its latest build, as --run takes it."""
        if (run.id, len(run.starts)) not in self.world.numbered:
            self.world.builds()
        return {**super().show_run(run), "id": self.world.numbered[run.id, len(run.starts)].id}

    def find_run(self, run: int | str) -> Run:
        if isinstance(run, int):
            return super().find_run(run)
        return next(build.run for build in reversed(self.world.numbered.values()) if build.id == run)

    def do_discard(self, keep: int) -> None:
        for run in list(self.world.runs)[:len(self.world.runs) - keep]:
            self.do_delete_run(run)

    def do_recreate(self) -> None:
        """The job is deleted and made again, so its numbers start from 1."""
        self.do_discard(0)
        self.world.last_numbers.clear()


class Jenkins(Service):
    token = TOKEN

    def __init__(self) -> None:
        self.world = World()
        super().__init__(Control(self.world))

    def is_person(self, request: Request) -> bool:
        return request.headers.get("authorization") == basic("maintainer", "person")

    def error(self, status: int, message: str) -> Reply:
        return html_error(status, message)

    def answer(self, request: Request) -> Reply:
        given = request.headers.get("authorization")
        if request.method != "GET":
            raise Complaint("nothing may write to Jenkins")
        if given is None and self.world.settings.private:
            return html_error(403, "Authentication required")
        if given not in (None, basic(self.world.settings.login, TOKEN)) and not self.is_person(request):
            return html_error(401, "Unauthorized")
        try:
            reply = self.answer_path(request, [unquote(part) for part in request.raw_path.split("/")[1:]])
        except Refusal as refusal:
            reply = refusal.reply
        reply.headers["X-Jenkins"] = "2.528.1"
        return reply

    def export(self, request: Request, parts: list[str], page: Json) -> Reply:
        found(page if parts == ["api", "json"] else None)
        if not self.is_person(request) and (set(request.query) != {"tree"} or set("[]{}") & set(request.raw_query)):
            raise Complaint("give tree and nothing else, with its brackets encoded")
        return Reply(200, tree.export(page, tree.parse(request.query["tree"]) if "tree" in request.query else None))

    def answer_path(self, request: Request, parts: list[str]) -> Reply:
        world, branch = self.world, ""
        if parts == [""]:
            return Reply(200, b"<html>Dashboard</html>", {"Content-Type": "text/html"})
        for depth, name in enumerate(world.settings.name.split("/")):
            if parts[:2] != ["job", name]:
                return self.export(request, parts, pages.folder_page(world, depth))
            parts = parts[2:]
        if world.settings.kind == "multibranch":
            if parts[:1] != ["job"]:
                return self.export(request, parts, pages.project_page(world))
            branch, parts = parts[1], parts[2:]
        builds = found(world.builds().get(branch, None if branch else []))
        if len(parts) < 2 or parts[0] == "api":
            return self.export(request, parts, pages.job_page(world, branch, builds))
        cell = parts.pop(0) if world.settings.kind == "matrix" and not parts[0].isdigit() else None
        build = found(next((build for build in builds if str(build.number) == parts[0]), None))
        return self.answer_build(request, parts[1:], build, cell)

    def answer_build(self, request: Request, parts: list[str], build: Build, cell: str | None) -> Reply:
        world = self.world
        configuration = cell and found(next((job for job in build.jobs if job.cell == cell), None))
        jobs = [configuration] if configuration else build.jobs
        if parts == ["consoleText"]:
            return Reply(200, pages.log_of(build, jobs), {"Content-Type": "text/plain;charset=utf-8"})
        if parts[:1] == ["testReport"]:
            if world.settings.kind == "matrix" and not cell:
                raise Complaint("a matrix build's report may hold an earlier build's runs; ask each run for its own")
            return self.export(request, parts[1:], found(pages.test_report(world, build, jobs)))
        if parts[:1] != ["artifact"]:
            return self.export(request, parts, pages.build_page(world, build, configuration or None))
        files = pages.files_of(build, jobs)
        folder, is_zip, _ = "/".join(parts[1:]).partition("*zip*/")
        if is_zip:
            inside = {path: content() for path, content in files.items() if path.startswith(folder)}
            return Reply(200, outputs.streamed_zip(found(inside or None)), {"Content-Type": "application/zip"})
        if world.settings.external_storage:
            return world.redirect("artifact", "application/xml", found(files.get(folder)))
        return Reply(200, found(files.get(folder))(), {"Content-Type": "application/xml"})


serve(Jenkins())

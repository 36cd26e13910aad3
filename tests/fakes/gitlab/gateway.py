"""What every request goes through: tokens and their scopes, moved projects, ETags and the rate limit."""

from __future__ import annotations

import hashlib
import re
from typing import Any
from urllib.parse import unquote

from service import web
from service.web import ROUTES, Complaint, Reply, Request

from . import issues, merge_requests, notes, pipelines, repository  # noqa: F401 (this registers their routes)
from .accounts import logins, profile, user, user_id
from .web import Refusal, not_found
from .world import World

TOKEN = "glpat-FakeTokenOfThePrograms"
JOB_TOKEN = "glcbt-64_FakeTokenOfAJob0123"
PERSON = "person-"  # leads a token that acts as the login after it


def token_of(request: Request) -> str:
    return request.headers.get("private-token") or request.headers.get("authorization", "").removeprefix("Bearer ")


def unauthorized() -> Refusal:
    return Refusal(401, "401 Unauthorized")


def authenticate(world: World, request: Request, takes_job_token: bool) -> None:
    """Where a job's token is not taken it is ignored, so a private project seems not to exist."""
    token = token_of(request)
    if token.startswith(PERSON):
        request.login = token.removeprefix(PERSON)
    elif token == TOKEN:
        request.login = world.settings.login
        if request.method != "GET" and world.settings.scope != "api":
            raise web.Refusal(Reply(403, {
                "error": "insufficient_scope", "scope": "api",
                "error_description": "The request requires higher privileges than provided by the access token."}))
    elif token:
        raise unauthorized()
    elif takes_job_token and "job-token" in request.headers:
        if request.headers["job-token"] != JOB_TOKEN:
            raise unauthorized()
        request.login = "maintainer"
    elif request.method != "GET":
        raise unauthorized()


def outside_project(world: World, request: Request) -> Any:
    authenticate(world, request, False)
    if not request.login:
        raise unauthorized()
    line = f"{request.method} {request.path}"
    if line == "GET /user":
        return profile(request.login)
    if line == "GET /users":
        return [user(login) for login in logins(world) if login == request.query.get("username", login)]
    if re.fullmatch(r"GET /users/\d+", line):
        for login in logins(world):
            if line.endswith(f"/{user_id(login)}"):
                return profile(login)
        raise not_found("User")
    if line in ("GET /version", "GET /metadata"):
        return {"version": "19.3.0", "revision": "0123abcd", "enterprise": True}
    raise Complaint("unknown request")


def check_project(world: World, request: Request, project: str, rest: str) -> None:
    if project in world.former_names:
        if request.method != "GET":
            raise Refusal(405, "405 Method Not Allowed - Non GET methods are not allowed for moved projects")
        url = f"{world.api}/projects/{world.id}{rest}?{request.raw_query}".rstrip("?")
        raise web.Refusal(Reply(301, b"This resource has been moved permanently", {"Location": url}))
    if project.lower() not in (str(world.id), world.settings.name.lower()) or (
            world.settings.private and not request.login):
        raise not_found("Project")


def dispatch(world: World, request: Request) -> Any:
    """Routes match the path as it was sent: a slash in a project, branch or file name must be encoded."""
    below = re.fullmatch(r"/projects/([^/]+)(.*)", request.raw_path)
    if not below:
        return outside_project(world, request)
    if request.body and "json" not in request.headers.get("content-type", ""):
        raise Complaint("GitLab reads JSON only if the Content-Type says so")
    for route in ROUTES:
        match = route.method == request.method and route.pattern.fullmatch(below[2])
        if match:
            authenticate(world, request, route.permission == "job")
            check_project(world, request, unquote(below[1]), below[2])
            if request.method != "GET":
                request.body, request.query = {**request.query, **(request.body or {})}, {}
            if missing := route.check(request):
                raise Refusal(400, ", ".join(f"{name} is missing" for name in missing), "error")
            return route.handler(world, request, *map(unquote, match.groups()))
    raise Complaint("unknown request")


def answer(world: World, request: Request) -> Reply:
    try:
        result = dispatch(world, request)
    except web.Refusal as refusal:
        return refusal.reply
    reply = result if isinstance(result, Reply) else Reply(200, result)
    if request.method != "GET" or reply.status != 200:
        return reply
    etag = reply.headers["ETag"] = f'W/"{hashlib.sha256(reply.encoded()).hexdigest()[:32]}"'
    return Reply(304, None, {"ETag": etag}) if request.headers.get("if-none-match") == etag else reply


def throttled(seconds: int, reset: int) -> Reply:
    return Reply(429, b"Retry later\n", {"Content-Type": "text/plain", "Retry-After": str(seconds),
                                         "RateLimit-Remaining": "0", "RateLimit-Reset": str(reset)})


def answer_program(world: World, request: Request) -> Reply:
    """A 304 counts like any other reply."""
    settings = world.settings
    if settings.rate_limit is None:
        return answer(world, request)
    if world.now() >= world.rate_reset:
        settings.rate_used = 0 if world.rate_reset else settings.rate_used
        world.rate_reset = world.now() + settings.rate_window
    settings.rate_used += 1
    left = settings.rate_limit - settings.rate_used
    reply = answer(world, request) if left >= 0 else throttled(world.rate_reset - world.now(), world.rate_reset)
    numbers = {"Limit": settings.rate_limit, "Observed": settings.rate_used, "Remaining": max(0, left),
               "Reset": world.rate_reset}
    reply.headers.update({f"RateLimit-{name}": str(value) for name, value in numbers.items()})
    return reply

"""What every request goes through: tokens, versions, renames, permissions, ETags and the rate limit."""

from __future__ import annotations

import hashlib
import re
from urllib.parse import quote, urlencode

from service.web import ROUTES, Complaint, Reply, Request

from . import actions, git, issues, pulls  # noqa: F401 (importing them registers their routes)
from .accounts import profile
from .web import Refusal, not_found
from .world import World

TOKEN = "ghs_FakeTokenOfThePrograms0123456789abcd"
PERSON = "person-"  # leads a token that acts as the login after it


def token_of(request: Request) -> str:
    return re.sub(r"^(Bearer|token) ", "", request.headers.get("authorization", ""))


def authenticate(world: World, request: Request) -> None:
    token = token_of(request)
    if not request.headers.get("user-agent"):
        raise Complaint("no User-Agent")
    if request.headers.get("x-github-api-version", "2022-11-28") != "2022-11-28":
        raise Refusal(400, "Bad Request")
    if token.startswith(PERSON):
        request.login = token.removeprefix(PERSON)
    elif token.startswith(TOKEN):  # a test may add to it, as each job has a token of its own
        request.login = world.settings.login
    elif token:
        raise Refusal(401, "Bad credentials")
    elif world.settings.private:
        raise not_found()
    elif request.method != "GET" or request.path.endswith(("/zip", "/logs", "/user")):
        raise Refusal(401, "Requires authentication")


def below_repository(world: World, request: Request) -> str:
    match = re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(.*)", request.path)
    if not match:
        raise Complaint("unknown request")
    name, number, rest = match.groups()
    if rest.endswith("/"):
        raise not_found()
    if number == str(world.id) or (name or "").lower() == world.settings.name.lower():
        return rest
    if name not in world.former_names:
        raise not_found()
    url = f"{world.api}/repositories/{world.id}{quote(rest)}?{urlencode(request.query)}".rstrip("?")
    raise Refusal(301 if request.method == "GET" else 307, "Moved Permanently", headers={"Location": url})


def check_permission(world: World, request: Request, permissions: str) -> None:
    """Any one of the permissions, which have spaces between them, is enough."""
    need = "read" if request.method == "GET" else "write"
    held = {world.settings.permissions.get(name, "read" if name == "metadata" else "none")
            for name in permissions.split()}
    if request.login == world.settings.login and not held & {need, "write"}:
        accepted = "; ".join(f"{name}={need}" for name in permissions.split())
        raise Refusal(403, "Resource not accessible by integration",
                      headers={"X-Accepted-GitHub-Permissions": accepted})


def dispatch(world: World, request: Request) -> Reply:
    authenticate(world, request)
    if (request.method, request.path) == ("GET", "/user"):
        if request.login.endswith("[bot]"):
            raise Refusal(403, "Resource not accessible by integration")
        return Reply(200, profile(world, request.login))
    rest = below_repository(world, request)
    for route in ROUTES:
        match = route.method == request.method and route.pattern.fullmatch(rest)
        if match:
            for name in route.check(request):
                raise Refusal(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')
            check_permission(world, request, route.permission)
            result = route.handler(world, request, *match.groups())
            return result if isinstance(result, Reply) else Reply(200, result)
    raise Complaint("unknown request")


def answer(world: World, request: Request) -> Reply:
    try:
        return dispatch(world, request)
    except Refusal as refusal:
        return refusal.reply


def conditional(request: Request, reply: Reply) -> Reply:
    if request.method != "GET" or reply.status != 200:
        return reply
    digest = hashlib.sha256(token_of(request).encode() + reply.encoded()).hexdigest()
    etag = reply.headers["ETag"] = f'W/"{digest}"'
    return Reply(304, None, {"ETag": etag}) if request.headers.get("if-none-match") == etag else reply


def answer_program(world: World, request: Request) -> Reply:
    settings = world.settings
    if settings.rate_limit is None:
        return conditional(request, answer(world, request))
    if world.now() >= world.rate_reset:
        settings.rate_used = 0 if world.rate_reset else settings.rate_used
        world.rate_reset = world.now() + settings.rate_window
    if settings.rate_used >= settings.rate_limit:
        reply = Refusal(403, "API rate limit exceeded for installation.").reply
    else:
        reply = conditional(request, answer(world, request))
        settings.rate_used += reply.status != 304
    numbers = {"limit": settings.rate_limit, "remaining": max(0, settings.rate_limit - settings.rate_used),
               "used": settings.rate_used, "reset": world.rate_reset, "resource": "core"}
    reply.headers.update({f"x-ratelimit-{name}": str(value) for name, value in numbers.items()})
    return reply

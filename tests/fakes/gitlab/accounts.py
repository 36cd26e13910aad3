"""Users, members and the project, as they appear in replies."""

from __future__ import annotations

import re
import zlib

from service.web import Json, Reply, Request, route

from .web import PAGED, forbidden, not_found, paged
from .world import World

REPORTER, DEVELOPER = 20, 30


def user_id(login: str) -> int:
    return zlib.crc32(login.encode()) >> 4


def user(login: str) -> Json:
    return {"id": user_id(login), "username": login, "name": login.title(), "state": "active", "locked": False,
            "avatar_url": None, "web_url": f"https://gitlab.example/{login}"}


def profile(login: str) -> Json:
    return {**user(login), "bot": bool(re.match(r"(project|group)_\d+_bot", login)),
            "created_at": "2020-01-01T00:00:00.000Z"}


def logins(world: World) -> list[str]:
    authors = [name for issue in world.issues.values()
               for name in (issue.author, *(note["author"] for note in issue.comments))]
    return list(dict.fromkeys([world.settings.login, "maintainer", "outsider", *authors]))


def access_level(world: World, login: str) -> int:
    if login == world.settings.login:
        return world.settings.access_level
    return {"": 0, "outsider": 0, "guest": 10}.get(login, 40)


def need(world: World, request: Request, level: int, why: str = "") -> None:
    if access_level(world, request.login) < level:
        raise forbidden(why)


@route("GET /", "", "license statistics with_custom_attributes")
def get_project(world: World, request: Request) -> Json:
    settings = world.settings
    group, _, name = settings.name.rpartition("/")
    level = access_level(world, request.login)
    return {
        "id": world.id, "name": name, "path": name, "path_with_namespace": settings.name, "description": None,
        "name_with_namespace": settings.name.replace("/", " / "), "default_branch": settings.default_branch,
        "namespace": {"id": 77, "name": group, "path": group.split("/")[-1], "kind": "group", "full_path": group},
        "web_url": world.html, "http_url_to_repo": world.html + ".git", "archived": False, "empty_repo": False,
        "visibility": "private" if settings.private else "public", "created_at": "2020-01-01T00:00:00.000Z",
        "issues_enabled": settings.has_issues, "issues_access_level": "enabled" if settings.has_issues else "disabled",
        "merge_requests_enabled": True, "merge_requests_access_level": "enabled", "jobs_enabled": True,
        "permissions": {"project_access": {"access_level": level} if level else None, "group_access": None}}


def members(world: World) -> list[Json]:
    return [{**user(login), "access_level": access_level(world, login), "expires_at": None}
            for login in logins(world) if access_level(world, login)]


@route("GET /members/all", "", PAGED + "query")
def list_members(world: World, request: Request) -> Reply:
    return paged(world, request, [one for one in members(world) if request.query.get("query", "") in one["username"]])


@route("GET /members/all/#", "")
def get_member(world: World, request: Request, number: str) -> Json:
    for member in members(world):
        if member["id"] == int(number):
            return member
    raise not_found()

"""Users and the repository, as they appear in replies."""

from __future__ import annotations

import zlib
from urllib.parse import quote

from service.web import Json, Request, route

from .world import World

USER_LINKS = "followers following gists starred subscriptions organizations repos events received_events".split()
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys
    labels languages merges milestones notifications pulls releases stargazers statuses subscribers subscription
    tags teams trees""".split()


def user(world: World, login: str) -> Json:
    url = f"{world.api}/users/{quote(login)}"
    number = zlib.crc32(login.encode())
    return {
        "login": login, "id": number, "node_id": f"U_{number}", "url": url, "gravatar_id": "", "site_admin": False,
        "type": "Bot" if login.endswith("[bot]") else "User", "html_url": f"https://github.example/{quote(login)}",
        "avatar_url": f"{url}/avatar", **{f"{link}_url": f"{url}/{link}" for link in USER_LINKS}}


def profile(world: World, login: str) -> Json:
    unset = dict.fromkeys("name bio blog company email hireable location".split())
    counts = dict.fromkeys("followers following public_gists public_repos".split(), 0)
    return {**user(world, login), **unset, **counts,
            "created_at": "2020-01-01T00:00:00Z", "updated_at": "2020-01-01T00:00:00Z"}


def brief_repository(world: World, fork: bool = False) -> Json:
    name = world.settings.name.split("/")[1]
    owner = "outsider" if fork else world.owner
    url = f"{world.api}/repos/{owner}/{name}"
    return {
        "id": world.id + fork, "node_id": f"R_{world.id + fork}", "name": name, "full_name": f"{owner}/{name}",
        "owner": user(world, owner), "private": world.settings.private, "fork": fork, "description": None,
        "url": url, "html_url": f"https://github.example/{owner}/{name}",
        **{f"{link}_url": f"{url}/{link}" for link in REPOSITORY_LINKS}}


def repository(world: World, fork: bool = False) -> Json:
    counts = "forks forks_count stargazers_count watchers watchers_count size open_issues open_issues_count".split()
    return {
        **brief_repository(world, fork), **dict.fromkeys(counts, 0),
        **dict.fromkeys(["homepage", "language", "license", "mirror_url"]),
        **dict.fromkeys(["has_projects", "has_wiki", "has_pages", "has_downloads", "has_discussions"], False),
        **dict.fromkeys(["created_at", "updated_at", "pushed_at"], "2020-01-01T00:00:00Z"),
        **dict.fromkeys(["clone_url", "git_url", "ssh_url", "svn_url"], world.html + ".git"),
        "archived": False, "disabled": False, "default_branch": world.settings.default_branch,
        "has_issues": world.settings.has_issues}


@route("GET /", "metadata")
def get_repository(world: World, request: Request) -> Json:
    return {**repository(world), "network_count": 0, "subscribers_count": 0}

"""Pull requests, and a person merging one."""

from __future__ import annotations

import re

from service.web import Complaint, Json, Reply, Request, route
from service.world import Issue, Pull

from .accounts import repository, user
from .git import show_files
from .issues import add_issue, edit_issue, find_issue, html_url, label, listed, merged_at, show_common
from .web import PAGED, Refusal, invalid, not_found, paged
from .world import World

CLOSING_WORDS = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)", re.IGNORECASE)


def find_pull(world: World, number: str) -> tuple[Issue, Pull]:
    issue = find_issue(world, number)
    if not issue.pull:
        raise not_found()
    return issue, issue.pull


def pull_files(world: World, pull: Pull) -> list[Json]:
    return show_files(world, world.pull_files(pull), pull.head_commit)


def show_listed(world: World, issue: Issue) -> Json:
    pull = issue.pull
    assert pull
    url, html = f"{world.url}/pulls/{issue.number}", html_url(world, issue)
    links = {"issue": f"{world.url}/issues/{issue.number}", "commits": url + "/commits",
             "review_comments": url + "/comments", "review_comment": f"{world.url}/pulls/comments",
             "statuses": f"{world.url}/statuses/{pull.head_commit}"}

    def side(branch: str, sha: str, fork: bool = False) -> Json:
        owner = "outsider" if fork else world.owner
        return {"label": f"{owner}:{branch}", "ref": branch, "sha": sha, "user": user(world, owner),
                "repo": repository(world, fork)}

    shown = show_common(world, issue)
    # GitHub describes a pull request's labels more strictly than an issue's.
    shown["labels"] = [{**label(world, name), "description": ""} for name in issue.labels]
    every_link = {**links, "self": url, "html": html, "comments": shown["comments_url"]}
    return {
        **shown, **{f"{name}_url": link for name, link in links.items()}, "url": url, "diff_url": html + ".diff",
        "patch_url": html + ".patch", "_links": {name: {"href": link} for name, link in every_link.items()},
        "head": side(pull.head, pull.head_commit, pull.fork), "base": side(pull.base, pull.base_commit),
        "draft": pull.draft, "merged_at": merged_at(issue), "merge_commit_sha": pull.merge_commit, "auto_merge": None}


def show_pull(world: World, issue: Issue, pull: Pull) -> Json:
    files = pull_files(world, pull)
    clean = world.git.merged(world.branches[pull.base], pull.head_commit) is not None if issue.state == "open" else None
    return {
        **show_listed(world, issue), "merged": bool(pull.merge_commit), "mergeable": clean,
        "mergeable_state": {True: "clean", False: "dirty", None: "unknown"}[clean], "maintainer_can_modify": False,
        "merged_by": user(world, issue.closed_by) if pull.merge_commit and issue.closed_by else None,
        "comments": len(issue.comments), "review_comments": 0, "changed_files": len(files),
        "commits": len(world.git.between(pull.base_commit, pull.head_commit)),
        **{count: sum(file[count] for file in files) for count in ("additions", "deletions")}}


@route("GET /pulls", "pull_requests", PAGED + "state head base sort direction")
def list_pulls(world: World, request: Request) -> Reply:
    head = request.query.get("head", "")  # ignored without the owner's prefix
    found = [issue for issue in listed(world, request)
             if issue.pull and request.query.get("base", issue.pull.base) == issue.pull.base
             and (":" not in head or head == f"{'outsider' if issue.pull.fork else world.owner}:{issue.pull.head}")]
    return paged(world, request, found, lambda issue: show_listed(world, issue))


@route("POST /pulls", "pull_requests", fields="title! head! base! body draft maintainer_can_modify")
def create_pull(world: World, request: Request) -> Reply:
    if request.login == world.settings.login and not world.settings.may_open_pulls:
        raise Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
    head, base = request.body["head"].removeprefix(world.owner + ":"), request.body["base"]
    for name, branch in (("head", head), ("base", base)):
        if branch not in world.branches:
            raise Refusal(422, "Validation Failed", {"resource": "PullRequest", "field": name, "code": "invalid"})
    if any(issue.pull and issue.state == "open" and (issue.pull.head, issue.pull.base) == (head, base)
           for issue in world.issues.values()):
        raise invalid("PullRequest", f"A pull request already exists for {world.owner}:{head}.")
    if not world.git.between(world.branches[base], world.branches[head]):
        raise invalid("PullRequest", f"No commits between {base} and {head}")
    issue = add_issue(world, request.login, request.body)
    issue.pull = Pull(head, base, world.branches[head], world.branches[base], request.body.get("draft", False))
    return Reply(201, show_pull(world, issue, issue.pull))


@route("GET /pulls/#", "pull_requests")
def get_pull(world: World, request: Request, number: str) -> Json:
    return show_pull(world, *find_pull(world, number))


@route("PATCH /pulls/#", "pull_requests", fields="title body state base")
def update_pull(world: World, request: Request, number: str) -> Json:
    issue, pull = find_pull(world, number)
    base = request.body.get("base", pull.base)
    if base != pull.base:
        if base not in world.branches:
            raise invalid("PullRequest", f"Proposed base branch '{base}' was not found")
        pull.base, pull.base_commit = base, world.branches[base]
    edit_issue(world, request.login, issue, request.body)
    return {**show_pull(world, issue, pull), "labels": [label(world, name) for name in issue.labels]}


@route("GET /pulls/#/files", "pull_requests", PAGED)
def list_files(world: World, request: Request, number: str) -> Reply:
    return paged(world, request, pull_files(world, find_pull(world, number)[1])[:3000])


@route("PUT /pulls/#/merge", "contents")
def merge(world: World, request: Request, number: str) -> Json:
    if request.login == world.settings.login:
        raise Complaint("only a person may merge")
    issue, pull = find_pull(world, number)
    files = world.git.merged(world.branches[pull.base], pull.head_commit) if issue.state == "open" else None
    if files is None:
        raise Refusal(405, "Pull Request is not mergeable")
    edit_issue(world, request.login, issue, {"state": "closed"})
    pull.base_commit = world.branches[pull.base]
    pull.merge_commit = world.branches[pull.base] = world.git.add_commit(
        world.git.add_tree(files), [pull.base_commit, pull.head_commit], f"Merge pull request #{number}",
        request.login, world.now())
    if pull.base == world.settings.default_branch:
        for other in CLOSING_WORDS.findall(issue.body or ""):
            if int(other) in world.issues:
                edit_issue(world, request.login, world.issues[int(other)], {"state": "closed"})
    return {"sha": pull.merge_commit, "merged": True, "message": "Pull Request successfully merged"}


@route("GET /commits/*/pulls", "pull_requests", PAGED)
def list_pulls_of_commit(world: World, request: Request, sha: str) -> Reply:
    if sha not in world.git.commits:
        raise Refusal(422, f"No commit found for SHA: {sha}")
    found = [issue for issue in world.issues.values() if issue.pull and (
        sha == issue.pull.merge_commit or sha in world.git.between(issue.pull.base_commit, issue.pull.head_commit))]
    return paged(world, request, found, lambda issue: show_listed(world, issue))

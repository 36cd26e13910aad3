"""Merge requests, and a person merging one."""

from __future__ import annotations

import re

from service.web import Complaint, Json, Reply, Request, route
from service.world import Issue, Pull

from . import pipelines
from .accounts import DEVELOPER, need, user
from .issues import EDITS, FIELDS, FILTERS, change_state, check_text, edit, find, listed, show_common
from .repository import remove_branch, resolve, show_commit, show_diffs
from .web import PAGED, Refusal, flag, paged
from .world import Pipeline, World

# GitLab looks for these in the raw text, so code is not exempt.
CLOSING_WORDS = re.compile(
    r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +(?:issues? +)?#(\d+)",
    re.IGNORECASE)
OPTIONS = " remove_source_branch squash allow_collaboration "


def find_request(world: World, number: str) -> tuple[Issue, Pull]:
    issue = find(world, number, True)
    assert issue.pull
    return issue, issue.pull


def pipelines_of(world: World, issue: Issue, pull: Pull) -> list[Pipeline]:
    """Newest first: its own, and those of its branch."""
    return [one for one in reversed(world.pipelines.values())
            if not one.is_child and (one.merge_request is issue or (one.ref == pull.head and not pull.fork))]


def show_listed(world: World, issue: Issue) -> Json:
    pull = issue.pull
    assert pull
    merger = user(issue.closed_by) if pull.merge_commit and issue.closed_by else None
    draft = bool(re.match(r"(?i)\s*(draft:|\[draft\]|\(draft\))", issue.title))
    return {
        **show_common(world, issue), "source_branch": pull.head, "target_branch": pull.base, "sha": pull.head_commit,
        "source_project_id": world.fork_id if pull.fork else world.id, "target_project_id": world.id,
        "draft": draft, "work_in_progress": draft, "merge_commit_sha": pull.merge_commit, "squash_commit_sha": None,
        "merged_at": world.time(issue.closed if pull.merge_commit else None), "merged_by": merger, "merge_user": merger,
        "reviewers": [], "force_remove_source_branch": issue.number in world.removes_source, "squash": False}


def show_request(world: World, issue: Issue, pull: Pull) -> Json:
    target = pull.base_commit if pull.merge_commit else world.branches.get(pull.base, pull.base_commit)
    conflict = world.git.merged(target, pull.head_commit) is None
    latest = [pipelines.show_pipeline(world, one) for one in pipelines_of(world, issue, pull)[:1]]
    return {
        **show_listed(world, issue), "has_conflicts": conflict, "changes_count": str(len(world.pull_files(pull))),
        "detailed_merge_status": "not_open" if issue.state != "open" else "conflict" if conflict else "mergeable",
        "head_pipeline": next(iter(latest), None), "diff_refs": {
            "base_sha": world.git.merge_base(target, pull.head_commit), "start_sha": target,
            "head_sha": pull.head_commit}}


@route("GET /merge_requests", "job", FILTERS + "source_branch target_branch source_project_id")
def list_requests(world: World, request: Request) -> Reply:
    """A fork's branch of the same name passes the filter too."""
    found = [show_listed(world, issue) for issue in listed(world, request, True)]
    filters = {"source_branch", "target_branch", "source_project_id"} & set(request.query)
    return paged(world, request,
                 [one for one in found if all(str(one[name]) == request.query[name] for name in filters)])


@route("POST /merge_requests", "", fields="title! source_branch! target_branch!" + FIELDS + OPTIONS)
def create_request(world: World, request: Request) -> Reply:
    need(world, request, DEVELOPER)
    check_text(request.body)
    for name in ("source_branch", "target_branch"):
        if request.body[name] not in world.branches:
            raise Refusal(400, {name: ["does not exist"]})
    head, base = request.body["source_branch"], request.body["target_branch"]
    for other in world.tickets(True):
        if other.pull and other.state == "open" and not other.pull.fork and (
                other.pull.head, other.pull.base) == (head, base):
            raise Refusal(409, [f"Another open merge request already exists for this source branch: !{other.number}"])
    pull = Pull(head, base, world.branches[head], world.branches[base])
    issue = world.add_issue(request.login, request.body["title"], pull=pull)
    return Reply(201, update_request(world, request, str(issue.number)))


@route("GET /merge_requests/#", "job", "include_diverged_commits_count include_rebase_in_progress render_html")
def get_request(world: World, request: Request, number: str) -> Json:
    return show_request(world, *find_request(world, number))


@route("PUT /merge_requests/#", "", fields=EDITS + OPTIONS + "target_branch")
def update_request(world: World, request: Request, number: str) -> Json:
    issue, pull = find_request(world, number)
    base = request.body.get("target_branch", pull.base)
    if base != pull.base:
        if base not in world.branches:
            raise Refusal(400, {"target_branch": ["does not exist"]})
        pull.base, pull.base_commit = base, world.branches[base]
    if flag(request.body, "remove_source_branch"):
        world.removes_source.add(issue.number)
    edit(world, request.login, issue, request.body)
    return show_request(world, issue, pull)


@route("GET /merge_requests/#/approval_state", "")
def get_approval_state(world: World, request: Request, number: str) -> Json:
    find_request(world, number)
    return {"approval_rules_overwritten": False, "rules": []}


@route("GET /merge_requests/#/diffs", "", PAGED + "unidiff")
def list_diffs(world: World, request: Request, number: str) -> Reply:
    return paged(world, request, show_diffs(world.pull_files(find_request(world, number)[1])))


@route("GET /merge_requests/#/commits", "", PAGED)
def list_commits(world: World, request: Request, number: str) -> Reply:
    _, pull = find_request(world, number)
    return paged(world, request, world.git.between(pull.base_commit, pull.head_commit)[::-1],
                 lambda sha: show_commit(world, sha))


@route("GET /merge_requests/#/pipelines", "", PAGED)
def list_pipelines(world: World, request: Request, number: str) -> Reply:
    return paged(world, request, pipelines_of(world, *find_request(world, number)),
                 lambda pipeline: pipelines.show_listed(world, pipeline))


@route("PUT /merge_requests/#/merge", "")
def merge(world: World, request: Request, number: str) -> Json:
    if request.login == world.settings.login:
        raise Complaint("only a person may merge")
    issue, pull = find_request(world, number)
    files = world.git.merged(world.branches[pull.base], pull.head_commit) if issue.state == "open" else None
    if files is None or show_listed(world, issue)["draft"]:
        raise Refusal(405, "405 Method Not Allowed")
    change_state(world, request.login, issue, "closed")
    pull.base_commit = world.branches[pull.base]
    pull.merge_commit = world.branches[pull.base] = world.git.add_commit(
        world.git.add_tree(files), [pull.base_commit, pull.head_commit],
        f"Merge branch '{pull.head}' into '{pull.base}'\n\nSee merge request {world.settings.name}!{number}",
        request.login, world.now())
    if pull.base == world.settings.default_branch:
        for other in map(int, CLOSING_WORDS.findall(f"{issue.title}\n{issue.body}")):
            if 1 <= other < world.next_number(False):
                change_state(world, request.login, world.ticket(other, False), "closed")
    if issue.number in world.removes_source:
        remove_branch(world, request.login, pull.head)
    return show_request(world, issue, pull)


@route("GET /repository/commits/*/merge_requests", "job", PAGED + "state")
def list_requests_of_commit(world: World, request: Request, ref: str) -> Reply:
    sha = resolve(world, ref)
    found = [issue for issue in listed(world, request, True) if issue.pull and (
        sha == issue.pull.merge_commit or sha in world.git.between(issue.pull.base_commit, issue.pull.head_commit))]
    return paged(world, request, found, lambda issue: show_listed(world, issue))

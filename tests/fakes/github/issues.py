"""Issues, comments and labels. A pull request is an issue too."""

from __future__ import annotations

from typing import Iterable
from urllib.parse import quote

from service.web import Json, Reply, Request, route, seconds_of, stamp
from service.world import Issue

from .accounts import user
from .web import PAGED, Refusal, invalid, not_found, paged
from .world import World

COMMENTS = "issues pull_requests"  # either permission will do


def check_text(resource: str, fields: Json) -> None:
    for name, limit in (("title", 256), ("body", 65536)):
        if len(fields.get(name) or "") > limit:
            raise invalid(resource, f"{name} is too long (maximum is {limit} characters)")
    if "title" in fields and not fields["title"].strip():
        raise invalid(resource, "title can't be blank")


def label(world: World, name: str) -> Json:
    """Using a label creates it."""
    if len(name) > 50:
        raise Refusal(422, "Validation Failed", {"resource": "Label", "code": "invalid", "field": "name"})
    number = 5000000000 + len(world.labels)
    return world.labels.setdefault(name.lower(), {
        "id": number, "node_id": f"LA_{number}", "url": f"{world.url}/labels/{quote(name)}", "name": name,
        "color": "ededed", "default": False, "description": None, "archived_at": None, "archived_by": None})


def embedded_label(world: World, name: str) -> Json:
    return {key: value for key, value in label(world, name).items() if not key.startswith("archived_")}


def may_triage(world: World, login: str) -> bool:
    return login != "outsider" and not (login == world.settings.login and world.settings.drops_labels)


def label_names(world: World, names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(label(world, name)["name"] for name in names))


def html_url(world: World, issue: Issue) -> str:
    return f"{world.html}/{'pull' if issue.pull else 'issues'}/{issue.number}"


def show_common(world: World, issue: Issue) -> Json:
    assignees = [user(world, login) for login in issue.assignees]
    return {
        "id": 4400000000 + issue.number, "node_id": f"I_{issue.number}", "number": issue.number,
        "title": issue.title, "body": issue.body or None, "state": issue.state, "user": user(world, issue.author),
        "labels": [embedded_label(world, name) for name in issue.labels], "assignees": assignees,
        "assignee": next(iter(assignees), None), "milestone": None, "locked": False, "html_url": html_url(world, issue),
        "comments_url": f"{world.url}/issues/{issue.number}/comments", "author_association": "NONE",
        "created_at": stamp(issue.created), "updated_at": stamp(issue.updated),
        "closed_at": stamp(issue.closed) if issue.closed else None}


def merged_at(issue: Issue) -> str | None:
    return stamp(issue.closed) if issue.pull and issue.pull.merge_commit and issue.closed else None


def show_listed(world: World, issue: Issue) -> Json:
    url, html = f"{world.url}/issues/{issue.number}", html_url(world, issue)
    shown = {**show_common(world, issue), "url": url, "repository_url": world.url, "events_url": url + "/events",
             "labels_url": url + "/labels{/name}", "comments": len(issue.comments), "state_reason": issue.state_reason}
    if issue.pull:
        shown["pull_request"] = {"url": f"{world.url}/pulls/{issue.number}", "merged_at": merged_at(issue),
                                 "html_url": html, "diff_url": html + ".diff", "patch_url": html + ".patch"}
    return shown


def show_issue(world: World, issue: Issue) -> Json:
    return {**show_listed(world, issue), "closed_by": user(world, issue.closed_by) if issue.closed_by else None}


def find_issue(world: World, number: str) -> Issue:
    issue = world.issues.get(int(number))
    if not issue:
        raise not_found()
    if issue.gone == "transferred":
        raise Refusal(301, "Moved Permanently", headers={"Location": f"{world.api}/repositories/1/issues/1"})
    if issue.gone:
        raise Refusal(410, "This issue was deleted")
    return issue


def add_issue(world: World, login: str, fields: Json) -> Issue:
    check_text("Issue", fields)
    issue = world.add_issue(login, fields["title"], fields.get("body"))
    if may_triage(world, login):
        issue.labels, issue.assignees = label_names(world, fields.get("labels", [])), fields.get("assignees", [])
    return issue


def edit_issue(world: World, login: str, issue: Issue, fields: Json) -> None:
    check_text("Issue", fields)
    state = fields.get("state", issue.state)
    if state not in ("open", "closed") or fields.get("state_reason") not in (
            None, "completed", "not_planned", "duplicate", "reopened"):
        raise Refusal(422, "Validation Failed", {"resource": "Issue", "code": "invalid", "field": "state"})
    if state != issue.state:
        if merged_at(issue):
            raise invalid("PullRequest", "state cannot be changed. The pull request has been merged.")
        closing = state == "closed"
        issue.state = state
        issue.closed, issue.closed_by = (world.now(), login) if closing else (None, None)
        if not issue.pull:
            issue.state_reason = (fields.get("state_reason") or "completed") if closing else "reopened"
        issue.reopenings += not closing
    issue.title, issue.body = fields.get("title", issue.title), fields.get("body", issue.body)
    if may_triage(world, login):
        issue.labels = label_names(world, fields.get("labels", issue.labels))
        issue.assignees = fields.get("assignees", issue.assignees)
    issue.updated = world.now()


def listed(world: World, request: Request) -> list[Issue]:
    state = request.query.get("state", "open")
    found = [issue for issue in world.issues.values() if not issue.gone and state in ("all", issue.state)]
    by_update = request.query.get("sort") == "updated"
    return sorted(found, key=lambda issue: (issue.updated if by_update else 0, issue.number),
                  reverse=request.query.get("direction") != "asc")


@route("GET /issues", "issues", PAGED + "state labels creator since sort direction")
def list_issues(world: World, request: Request) -> Reply:
    labels = set(filter(None, request.query.get("labels", "").lower().split(",")))
    since = seconds_of(request.query.get("since", "1970-01-01"))
    found = [issue for issue in listed(world, request)
             if labels <= {name.lower() for name in issue.labels} and issue.updated >= since
             and request.query.get("creator", issue.author).lower() == issue.author.lower()]
    return paged(world, request, found, lambda issue: show_listed(world, issue))


@route("POST /issues", "issues", fields="title! body labels assignees")
def create_issue(world: World, request: Request) -> Reply:
    if not world.settings.has_issues:
        raise Refusal(410, "Issues has been disabled in this repository.")
    return Reply(201, show_issue(world, add_issue(world, request.login, request.body)))


@route("GET /issues/#", "issues")
def get_issue(world: World, request: Request, number: str) -> Json:
    return show_issue(world, find_issue(world, number))


@route("PATCH /issues/#", "issues", fields="title body state state_reason labels assignees")
def update_issue(world: World, request: Request, number: str) -> Json:
    issue = find_issue(world, number)
    edit_issue(world, request.login, issue, request.body)
    return show_issue(world, issue)


def show_comment(world: World, issue: Issue, comment: Json) -> Json:
    return {"id": comment["id"], "node_id": f"IC_{comment['id']}", "body": comment["body"],
            "url": f"{world.url}/issues/comments/{comment['id']}", "issue_url": f"{world.url}/issues/{issue.number}",
            "html_url": f"{html_url(world, issue)}#issuecomment-{comment['id']}", "author_association": "NONE",
            "user": user(world, comment["author"]), "created_at": comment["time"],
            "updated_at": comment.get("edited", comment["time"])}


@route("GET /issues/#/comments", COMMENTS, PAGED + "since")
def list_comments(world: World, request: Request, number: str) -> Reply:
    issue = find_issue(world, number)
    since = seconds_of(request.query.get("since", "1970-01-01"))
    comments = [comment for comment in issue.comments if seconds_of(comment.get("edited", comment["time"])) >= since]
    return paged(world, request, comments, lambda comment: show_comment(world, issue, comment))


@route("POST /issues/#/comments", COMMENTS, fields="body!")
def create_comment(world: World, request: Request, number: str) -> Reply:
    issue = find_issue(world, number)
    check_text("IssueComment", request.body)
    issue.updated = world.now()
    issue.comments.append({"id": world.new_id(), "author": request.login, "body": request.body["body"],
                           "time": stamp(issue.updated)})
    return Reply(201, show_comment(world, issue, issue.comments[-1]))


def find_comment(world: World, number: str) -> tuple[Issue, Json]:
    for issue in world.issues.values():
        for comment in issue.comments:
            if comment["id"] == int(number) and not issue.gone:
                return issue, comment
    raise not_found()


@route("PATCH /issues/comments/#", COMMENTS, fields="body!")
def update_comment(world: World, request: Request, number: str) -> Json:
    issue, comment = find_comment(world, number)
    check_text("IssueComment", request.body)
    comment.update(body=request.body["body"], edited=stamp(world.now()))
    return show_comment(world, issue, comment)


@route("DELETE /issues/comments/#", COMMENTS)
def delete_comment(world: World, request: Request, number: str) -> Reply:
    issue, comment = find_comment(world, number)
    issue.comments.remove(comment)
    return Reply(204, None)


@route("POST /issues/#/labels", "issues", fields="labels!")
def add_labels(world: World, request: Request, number: str) -> list[Json]:
    issue = find_issue(world, number)
    edit_issue(world, request.login, issue, {"labels": issue.labels + request.body["labels"]})
    return [label(world, name) for name in issue.labels]


@route("DELETE /issues/#/labels/*", "issues")
def remove_label(world: World, request: Request, number: str, name: str) -> list[Json]:
    issue = find_issue(world, number)
    if name not in issue.labels:
        raise Refusal(404, "Label does not exist")
    edit_issue(world, request.login, issue, {"labels": [other for other in issue.labels if other != name]})
    return [label(world, other) for other in issue.labels]


@route("GET /labels", "issues", PAGED)
def list_labels(world: World, request: Request) -> Reply:
    return paged(world, request, list(world.labels.values()))


@route("POST /labels", "issues", fields="name! color description")
def create_label(world: World, request: Request) -> Reply:
    if request.body["name"].lower() in world.labels:
        raise Refusal(422, "Validation Failed", {"resource": "Label", "code": "already_exists", "field": "name"})
    created = label(world, request.body["name"])
    created.update(request.body)
    return Reply(201, created)

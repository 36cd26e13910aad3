"""Issues and labels, and what merge requests share with issues. Each kind has its own run of iids."""

from __future__ import annotations

from typing import Any

from service.web import Json, Reply, Request, route
from service.world import Issue

from . import quick_actions
from .accounts import REPORTER, access_level, logins, user, user_id
from .web import PAGED, TIMES, Refusal, choice, forbidden, not_found, paged, repeated, time_filter
from .world import World

FILTERS = PAGED + TIMES + "state labels author_id author_username search in iids[] order_by sort scope "
FILTERS += "not[author_username] "
FIELDS = " description labels assignee_id assignee_ids "
EDITS = FIELDS + "title state_event add_labels remove_labels "
STATES = {"close": "closed", "reopen": "open"}


def state_of(issue: Issue) -> str:
    return "merged" if issue.pull and issue.pull.merge_commit else "opened" if issue.state == "open" else "closed"


def global_id(issue: Issue) -> int:
    return (5500000000 if issue.pull else 4400000000) + issue.number


def change_state(world: World, login: str, issue: Issue, state: str) -> None:
    if state != issue.state and state_of(issue) != "merged":
        closing = state == "closed"
        issue.state, issue.updated = state, world.now()
        issue.closed, issue.closed_by = (world.now(), login) if closing else (None, None)
        issue.reopenings += not closing
        world.state_events.append({"id": world.new_id(), "user": user(login), "created_at": world.time(world.now()),
                                   "resource_id": global_id(issue), "state": "closed" if closing else "reopened"})


def label_names(value: Any) -> list[str]:
    """A comma always divides, even within an item of an array."""
    names = (value if isinstance(value, str) else ",".join(value)).split(",")
    return [name.strip() for name in names if name.strip()]


def set_labels(world: World, login: str, issue: Issue, names: list[str]) -> None:
    """Using a label creates it. Those of a user below a reporter are dropped without a word."""
    if access_level(world, login) >= REPORTER:
        issue.labels = sorted(set(names))
        for name in names:
            world.labels.setdefault(name, {"id": world.new_id(), "name": name, "color": "#6699cc"})


def obey(world: World, login: str, issue: Issue, text: str) -> str:
    """Runs the text's quick actions, and gives what is left of it."""
    text, commands = quick_actions.extract(text)
    for command, argument in commands:
        world.quick_actions.append({"by": login, "command": command, "argument": argument})
        if command in STATES:
            change_state(world, login, issue, STATES[command])
        elif command in ("label", "labels"):
            set_labels(world, login, issue, issue.labels + argument.replace("~", "").split())
        elif command == "title":
            issue.title = argument
    return text


def check_text(fields: Json) -> None:
    title = fields.get("title", "kept").strip()
    if not title:
        raise Refusal(400, {"title": ["can't be blank"]})
    if len(title) > 255:
        raise Refusal(400, {"title": ["is too long (maximum is 255 characters)"]})
    if len((fields.get("description") or "").encode()) > 1 << 20:
        raise Refusal(400, {"description": ["is too long. The maximum size is 1 MiB."]})


def edit(world: World, login: str, issue: Issue, fields: Json) -> None:
    if login != issue.author and access_level(world, login) < REPORTER:
        raise forbidden()
    check_text(fields)
    if "state_event" in fields:
        change_state(world, login, issue, STATES[choice(fields, "state_event", "close reopen")])
    issue.title = fields.get("title", issue.title).strip()
    names = label_names(fields.get("labels", issue.labels)) + label_names(fields.get("add_labels", ""))
    removed = label_names(fields.get("remove_labels", ""))
    set_labels(world, login, issue, [name for name in names if name not in removed])
    if {"assignee_id", "assignee_ids"} & set(fields):
        ids = fields.get("assignee_ids") or [fields.get("assignee_id")]
        issue.assignees = [name for name in logins(world) if user_id(name) in ids]
    if fields.get("description") is not None:
        issue.body = obey(world, login, issue, fields["description"])
    issue.updated = world.now()


def show_common(world: World, issue: Issue) -> Json:
    short = f"{'!' if issue.pull else '#'}{issue.number}"
    return {
        "id": global_id(issue), "iid": issue.number, "project_id": world.id, "title": issue.title,
        "description": issue.body, "state": state_of(issue), "author": user(issue.author), "labels": issue.labels,
        "assignees": list(map(user, issue.assignees)), "milestone": None, "discussion_locked": None,
        "created_at": world.time(issue.created), "updated_at": world.time(issue.updated),
        "closed_at": world.time(issue.closed if state_of(issue) == "closed" else None),
        "closed_by": user(issue.closed_by) if issue.closed_by and state_of(issue) == "closed" else None,
        "user_notes_count": sum(not note.get("system") for note in issue.comments), "upvotes": 0, "downvotes": 0,
        "web_url": f"{world.html}/-/{'merge_requests' if issue.pull else 'issues'}/{issue.number}",
        "references": {"short": short, "relative": short, "full": world.settings.name + short}}


def show_issue(world: World, issue: Issue) -> Json:
    """A moved issue stays behind, closed."""
    moved = {"state": "closed", "moved_to_id": 17, "closed_at": world.time(issue.updated)} if issue.gone else {}
    return {**show_common(world, issue), "issue_type": "issue", "confidential": False, "moved_to_id": None, **moved}


def find(world: World, number: str, pull: bool) -> Issue:
    if not 1 <= int(number) < world.next_number(pull) or world.ticket(int(number), pull).gone == "deleted":
        raise not_found()
    return world.ticket(int(number), pull)


def listed(world: World, request: Request, pull: bool) -> list[Issue]:
    query, in_time, iids = request.query, time_filter(request), repeated(request, "iids")
    state = choice(query, "state", "all opened closed" + " merged locked" * pull)
    by_update = choice(query, "order_by", "created_at updated_at") == "updated_at"
    mine = choice(query, "scope", "all created_by_me") == "created_by_me"

    def wanted(issue: Issue) -> bool:
        texts = {"title": issue.title, "description": issue.body or ""}
        searched = " ".join(texts[name] for name in query.get("in", "title,description").split(",")).lower()
        return (issue.gone != "deleted" and state in ("all", "closed" if issue.gone else state_of(issue))
                and set(label_names(query.get("labels", ""))) <= set(issue.labels)
                and query.get("author_username", request.login if mine else issue.author) == issue.author
                and query.get("not[author_username]") != issue.author
                and int(query.get("author_id", user_id(issue.author))) == user_id(issue.author)
                and all(word in searched for word in query.get("search", "").lower().split())
                and (not iids or str(issue.number) in iids) and in_time(issue.created, issue.updated))

    return sorted(filter(wanted, world.tickets(pull)), reverse=choice(query, "sort", "desc asc") == "desc",
                  key=lambda issue: (issue.updated if by_update else issue.created, issue.number))


@route("GET /issues", "", FILTERS + "issue_type")
def list_issues(world: World, request: Request) -> Reply:
    found = listed(world, request, False) if world.settings.has_issues else []
    return paged(world, request, found, lambda issue: show_issue(world, issue))


@route("POST /issues", "", fields="title! issue_type" + FIELDS)
def create_issue(world: World, request: Request) -> Reply:
    if not world.settings.has_issues:
        raise forbidden()
    check_text(request.body)
    issue = world.add_issue(request.login, request.body["title"])
    edit(world, request.login, issue, request.body)
    return Reply(201, show_issue(world, issue))


@route("GET /issues/#", "")
def get_issue(world: World, request: Request, number: str) -> Json:
    return show_issue(world, find(world, number, False))


@route("PUT /issues/#", "", fields=EDITS)
def update_issue(world: World, request: Request, number: str) -> Json:
    issue = find(world, number, False)
    if not request.body:
        raise Refusal(400, "at least one parameter must be provided", "error")
    edit(world, request.login, issue, request.body)
    return show_issue(world, issue)


@route("GET /(issues|merge_requests)/#/resource_state_events", "", PAGED)
def list_state_events(world: World, request: Request, kind: str, number: str) -> Reply:
    wanted = global_id(find(world, number, kind != "issues"))
    return paged(world, request, [event for event in world.state_events if event["resource_id"] == wanted])


@route("GET /labels", "", PAGED)
def list_labels(world: World, request: Request) -> Reply:
    return paged(world, request, list(world.labels.values()))

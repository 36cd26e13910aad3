"""Notes on issues and merge requests."""

from __future__ import annotations

from service.web import Json, Reply, Request, route, seconds_of, stamp
from service.world import Issue

from .accounts import user
from .issues import find, global_id, obey
from .web import PAGED, Refusal, choice, forbidden, not_found, paged
from .world import World

LISTING = PAGED + "sort order_by activity_filter"


def show_note(world: World, issue: Issue, note: Json) -> Json | None:
    if note.get("hidden"):
        return None
    return {"id": note["id"], "type": None, "body": note["body"], "author": user(note["author"]),
            "created_at": world.time(seconds_of(note["time"])), "system": note.get("system", False),
            "updated_at": world.time(seconds_of(note.get("edited", note["time"]))), "project_id": world.id,
            "noteable_id": global_id(issue), "noteable_iid": issue.number, "resolvable": False, "internal": False,
            "noteable_type": "MergeRequest" if issue.pull else "Issue", "confidential": False}


def find_note(world: World, kind: str, number: str, note_id: str) -> tuple[Issue, Json]:
    issue = find(world, number, kind != "issues")
    for note in issue.comments:
        if note["id"] == int(note_id) and not note.get("hidden"):
            return issue, note
    raise not_found()


def saved_body(world: World, request: Request, issue: Issue) -> str:
    body = request.body["body"]
    if not body.strip() or len(body) > 1000000:
        why = "is too long (maximum is 1000000 characters)" if body.strip() else "can't be blank"
        raise Refusal(400, f'400 Bad request - Note {{:note=>["{why}"]}}')
    issue.updated = world.now()
    return obey(world, request.login, issue, body)


@route("GET /(issues)/#/notes", "", LISTING)
@route("GET /(merge_requests)/#/notes", "job", LISTING)
def list_notes(world: World, request: Request, kind: str, number: str) -> Reply:
    issue = find(world, number, kind != "issues")
    everything = choice(request.query, "activity_filter", "all_notes only_comments") == "all_notes"
    notes = [note for note in issue.comments if everything or not note.get("system")]
    if choice(request.query, "order_by", "created_at updated_at") == "updated_at":
        notes.sort(key=lambda note: note.get("edited", note["time"]))
    step = -1 if choice(request.query, "sort", "desc asc") == "desc" else 1
    return paged(world, request, notes[::step], lambda note: show_note(world, issue, note))


@route("POST /(issues|merge_requests)/#/notes", "", fields="body!")
def create_note(world: World, request: Request, kind: str, number: str) -> Reply:
    issue = find(world, number, kind != "issues")
    body = saved_body(world, request, issue)
    if not body:
        return Reply(202, {"commands_changes": {}, "summary": ["Commands applied"]})
    issue.comments.append({"id": world.new_id(), "author": request.login, "body": body, "time": stamp(world.now())})
    return Reply(201, show_note(world, issue, issue.comments[-1]))


@route("GET /(issues|merge_requests)/#/notes/#", "")
def get_note(world: World, request: Request, kind: str, number: str, note_id: str) -> Json | None:
    return show_note(world, *find_note(world, kind, number, note_id))


@route("PUT /(issues|merge_requests)/#/notes/#", "", fields="body!")
def update_note(world: World, request: Request, kind: str, number: str, note_id: str) -> Json | None:
    issue, note = find_note(world, kind, number, note_id)
    if note["author"] != request.login:
        raise forbidden()
    note.update(body=saved_body(world, request, issue), edited=stamp(world.now()))
    return show_note(world, issue, note)


@route("DELETE /(issues|merge_requests)/#/notes/#", "")
def delete_note(world: World, request: Request, kind: str, number: str, note_id: str) -> Reply:
    issue, note = find_note(world, kind, number, note_id)
    if note["author"] != request.login and request.login != "maintainer":
        raise forbidden()
    issue.comments.remove(note)
    return Reply(204)

"""Branches, files, trees, commits and comparisons."""

from __future__ import annotations

import base64
import hashlib
import re
from fnmatch import fnmatchcase

from service.web import Complaint, Json, Reply, Request, route

from .accounts import DEVELOPER, need
from .issues import change_state
from .web import PAGED, Refusal, choice, flag, forbidden, not_found, paged, repeated, required
from .world import World

NO_PUSH = "You are not allowed to push into this branch"
TEXT = {"Content-Type": "text/plain; charset=utf-8"}


def look_up(world: World, ref: str) -> str | None:
    name = world.settings.default_branch if ref == "HEAD" else ref.removeprefix("refs/heads/")
    tested = (one.sha for one in reversed(world.pipelines.values()) if one.ref == ref and one.merge_request)
    return world.branches.get(name) or next(tested, None) or next(
        (sha for sha in world.git.commits if len(ref) >= 7 and sha.startswith(ref)), None)


def resolve(world: World, ref: str, what: str = "Commit") -> str:
    found = look_up(world, ref)
    if not found:
        raise not_found(what)
    return found


def show_commit(world: World, sha: str) -> Json:
    commit = world.git.commits[sha]
    people = {f"{role}_{key}": value for role in ("author", "committer")
              for key, value in (("name", commit.author), ("email", f"{commit.author}@example.com"))}
    return {"id": sha, "short_id": sha[:8], "parent_ids": commit.parents, "title": commit.message.split("\n")[0],
            "message": commit.message, **people, "trailers": {}, "web_url": f"{world.html}/-/commit/{sha}",
            **dict.fromkeys(["created_at", "authored_date", "committed_date"], world.time(commit.time))}


def show_diffs(changes: list[Json]) -> list[Json]:
    return [{"old_path": file.get("previous_filename", file["filename"]), "new_path": file["filename"],
             "diff": file["patch"] + "\n" if "patch" in file else "", "new_file": file["status"] == "added",
             "renamed_file": file["status"] == "renamed", "deleted_file": file["status"] == "removed",
             "a_mode": "0" if file["status"] == "added" else "100644",
             "b_mode": "0" if file["status"] == "removed" else "100644"} for file in changes]


def is_protected(world: World, branch: str) -> bool:
    return any(fnmatchcase(branch, glob) for glob in world.settings.protected)


def check_push(world: World, request: Request, branch: str) -> None:
    need(world, request, DEVELOPER, NO_PUSH)
    if request.login == world.settings.login:
        if is_protected(world, branch):
            raise forbidden(NO_PUSH)
        if branch == world.settings.default_branch:
            raise Complaint("a write straight to the default branch")


def check_name(world: World, branch: str) -> None:
    if re.search(r"\.\.|[\0- ~^:?*\[\\]|^refs/heads/|^-", branch):
        raise Refusal(400, "Branch name is invalid")
    if any(other.startswith(branch + "/") or branch.startswith(other + "/") for other in world.branches):
        raise Refusal(400, f"Failed to create branch '{branch}': invalid reference name")


def move_branch(world: World, branch: str, commit: str) -> None:
    world.branches[branch] = commit
    for issue in world.tickets(True):
        if issue.pull and issue.state == "open" and issue.pull.head == branch and not issue.pull.fork:
            issue.pull.head_commit, issue.updated = commit, world.now()


def remove_branch(world: World, login: str, branch: str) -> None:
    del world.branches[branch]
    for issue in world.tickets(True):
        if issue.pull and issue.pull.head == branch and not issue.pull.fork:
            change_state(world, login, issue, "closed")


def show_branch(world: World, branch: str) -> Json:
    default = branch == world.settings.default_branch
    return {"name": branch, "commit": show_commit(world, world.branches[branch]), "merged": False, "default": default,
            "protected": default or is_protected(world, branch), "can_push": not is_protected(world, branch),
            "web_url": f"{world.html}/-/tree/{branch}"}


@route("GET /repository/branches", "job", PAGED + "search")
def list_branches(world: World, request: Request) -> Reply:
    term = request.query.get("search", "")
    pattern = re.escape(term).replace(r"\^", "^").replace(r"\$", "$")
    found = [branch for branch in sorted(world.branches) if re.search(pattern, branch)]
    return paged(world, request, found, lambda branch: show_branch(world, branch))


@route("GET /repository/branches/*", "")
def get_branch(world: World, request: Request, branch: str) -> Json:
    if branch not in world.branches:
        raise not_found("Branch")
    return show_branch(world, branch)


@route("POST /repository/branches", "", fields="branch! ref!")
def create_branch(world: World, request: Request) -> Reply:
    branch, start = request.body["branch"], look_up(world, request.body["ref"])
    check_push(world, request, branch)
    check_name(world, branch)
    if branch in world.branches:
        raise Refusal(400, "Branch already exists")
    if not start:
        raise Refusal(400, f"Invalid reference name: {request.body['ref']}")
    move_branch(world, branch, start)
    return Reply(201, show_branch(world, branch))


@route("DELETE /repository/branches/*", "")
def delete_branch(world: World, request: Request, branch: str) -> Reply:
    get_branch(world, request, branch)
    check_push(world, request, branch)
    remove_branch(world, request.login, branch)
    return Reply(204)


def find_file(world: World, ref: str, path: str) -> tuple[str, str]:
    commit = resolve(world, ref)
    if path not in world.git.files(commit):
        raise not_found("File")
    return commit, world.git.files(commit)[path]


@route("GET /repository/files/*", "", "ref")
def get_file(world: World, request: Request, path: str) -> Json:
    commit, blob = find_file(world, required(request, "ref"), path)
    content = world.git.blobs[blob]
    return {"file_name": path.split("/")[-1], "file_path": path, "size": len(content), "encoding": "base64",
            "content": base64.b64encode(content).decode(), "content_sha256": hashlib.sha256(content).hexdigest(),
            "ref": request.query["ref"], "blob_id": blob, "commit_id": commit, "last_commit_id": commit}


@route("GET /repository/files/*/raw", "job", "ref lfs")
def get_raw_file(world: World, request: Request, path: str) -> Reply:
    _, blob = find_file(world, request.query.get("ref", "HEAD"), path)
    return Reply(200, world.git.blobs[blob], dict(TEXT))


@route("GET /repository/blobs/*/raw", "")
def get_raw_blob(world: World, request: Request, sha: str) -> Reply:
    if sha not in world.git.blobs:
        raise not_found("Blob")
    return Reply(200, world.git.blobs[sha], dict(TEXT))


@route("GET /repository/tree", "", PAGED + "ref path recursive pagination")
def list_tree(world: World, request: Request) -> Reply:
    files = world.git.files(resolve(world, request.query.get("ref", "HEAD"), "Tree"))

    def below(folder: str) -> list[Json]:
        entries = []
        for name, (kind, sha) in world.git.children(files, folder).items():
            path = f"{folder}/{name}".lstrip("/")
            entries.append({"id": sha, "name": name, "type": kind, "path": path,
                            "mode": "100644" if kind == "blob" else "040000"})
            entries += below(path) if kind == "tree" and flag(request.query, "recursive") else []
        return entries

    found = sorted(below(request.query.get("path", "").strip("/")), key=lambda entry: bool(entry["type"] == "blob"))
    if not found:
        raise not_found("invalid revision or path")
    return paged(world, request, found)


def edits_of(world: World, start: str, actions: list[Json]) -> dict[str, bytes | None]:
    edits: dict[str, bytes | None] = {}
    for action in actions:
        path, verb = action["file_path"], choice(action, "action", "create update delete")
        unknown = set(action) - {"action", "file_path", "content", "encoding"}
        if unknown or (verb == "update" and "content" not in action):
            raise Complaint(f"cannot read the action {action}")
        if {"", ".", "..", ".git"} & set(path.split("/")):
            raise Refusal(400, "Path cannot include directory traversal")
        exists = edits[path] is not None if path in edits else path in world.git.files(start)
        if exists == (verb == "create"):
            raise Refusal(400, "A file with this name " + ("already exists" if exists else "doesn't exist"))
        text = action.get("content", "")
        content = base64.b64decode(text) if action.get("encoding") == "base64" else text.encode()
        edits[path] = None if verb == "delete" else content
    return edits


@route("POST /repository/commits", "",
       fields="branch! commit_message! actions! start_branch start_sha force stats author_name author_email")
def create_commit(world: World, request: Request) -> Reply:
    body = request.body
    branch, start = body["branch"], body.get("start_sha")
    if start and "start_branch" in body:
        raise Refusal(400, "start_branch, start_sha are mutually exclusive", "error")
    check_push(world, request, branch)
    if start and start not in world.git.commits:
        raise Refusal(400, f"Cannot find start_sha '{start}'")
    if not start and body.get("start_branch", branch) not in world.branches:
        raise Refusal(400, "You can only create or edit files when you are on a branch")
    if start or body.get("start_branch", branch) != branch:
        if branch in world.branches and not flag(body, "force"):
            raise Refusal(400, f"A branch called '{branch}' already exists. "
                          "Switch to that branch in order to make changes")
        check_name(world, branch)
    start = start or world.branches[body.get("start_branch", branch)]
    sha = world.git.change(start, edits_of(world, start, body["actions"]), body["commit_message"], request.login,
                           world.now())
    move_branch(world, branch, sha)
    return Reply(201, show_commit(world, sha))


@route("GET /repository/commits", "", PAGED + "ref_name first_parent order")
def list_commits(world: World, request: Request) -> Reply:
    """The name may be a range, A..B. One that does not exist gives an empty list."""
    ends = [look_up(world, ref) for ref in request.query.get("ref_name", "HEAD").split("..")]
    known = [end for end in ends if end]
    found = [] if known != ends else world.git.between(*known)[::-1] if ends[1:] else world.git.history(known[0])
    if flag(request.query, "first_parent"):
        line = found[:1]
        for sha in found:
            line += world.git.commits[sha].parents[:1] if sha == line[-1] else []
        found = [sha for sha in found if sha in line]
    return paged(world, request, found, lambda sha: show_commit(world, sha))


@route("GET /repository/commits/*", "job", "stats")
def get_commit(world: World, request: Request, ref: str) -> Json:
    return {**show_commit(world, resolve(world, ref)), "project_id": world.id}


@route("GET /repository/commits/*/diff", "", PAGED + "unidiff")
def get_diff(world: World, request: Request, ref: str) -> Reply:
    commit = world.git.commits[resolve(world, ref)]
    return paged(world, request, show_diffs(world.git.changes(next(iter(commit.parents), None), commit.sha)))


@route("GET /repository/compare", "", "from to straight unidiff")
def compare(world: World, request: Request) -> Json:
    base, head = (resolve(world, required(request, name), "Ref") for name in ("from", "to"))
    commits = [show_commit(world, sha) for sha in world.git.between(base, head)]
    start = base if flag(request.query, "straight") else world.git.merge_base(base, head)
    return {"commit": commits[-1] if commits else None, "commits": commits, "compare_timeout": False,
            "diffs": show_diffs(world.git.changes(start, head)), "compare_same_ref": base == head,
            "web_url": f"{world.html}/-/compare/{base}...{head}"}


@route("GET /repository/merge_base", "", "refs[]")
def get_merge_base(world: World, request: Request) -> Json:
    ends = [look_up(world, ref) for ref in repeated(request, "refs")]
    if len(ends) != 2 or not ends[0] or not ends[1]:
        raise Refusal(400, "Could not find ref")
    return show_commit(world, resolve(world, world.git.merge_base(ends[0], ends[1]) or "", "Merge Base"))

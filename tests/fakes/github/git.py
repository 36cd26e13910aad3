"""Refs, trees, blobs, commits, contents and comparisons."""

from __future__ import annotations

import base64
import re
from fnmatch import fnmatchcase
from urllib.parse import quote

from service.web import Complaint, Json, Reply, Request, route, stamp

from .accounts import user
from .web import PAGED, Refusal, not_found, paged
from .world import BOT, World


def resolve(world: World, ref: str) -> str:
    name = ref.removeprefix("refs/").removeprefix("heads/")
    found = world.branches.get(world.settings.default_branch if name == "HEAD" else name)
    found = found or next((sha for sha in world.git.commits if len(ref) >= 7 and sha.startswith(ref)), None)
    if not found:
        raise Refusal(404, f"No commit found for the ref {ref}")
    return found


def move_branch(world: World, request: Request, branch: str, commit: str) -> None:
    if commit not in world.git.commits:
        raise Refusal(422, "Object does not exist")
    if request.login == world.settings.login:
        if any(fnmatchcase(branch, glob) for glob in world.settings.protected):
            raise Refusal(422, "Repository rule violations found")
        if not re.search(world.settings.message_rule, world.git.commits[commit].message) and (
                world.git.commits[commit].author == request.login):
            raise Refusal(422, "Repository rule violations found\n\nCommit message must match a given regex pattern")
        if branch == world.settings.default_branch:
            raise Complaint("a write straight to the default branch")
    world.branches[branch] = commit
    for issue in world.issues.values():
        if issue.pull and issue.pull.head == branch and issue.state == "open":
            issue.pull.head_commit, issue.updated = commit, world.now()
            # GitHub closes a pull request that a push has left with no commits.
            if not world.git.between(world.branches[issue.pull.base], commit):
                issue.state, issue.closed, issue.closed_by = "closed", world.now(), request.login


def show_ref(world: World, branch: str) -> Json:
    sha = world.branches[branch]
    return {"ref": f"refs/heads/{branch}", "node_id": f"REF_{sha}", "url": f"{world.url}/git/refs/heads/{branch}",
            "object": {"type": "commit", "sha": sha, "url": f"{world.url}/git/commits/{sha}"}}


def link(world: World, sha: str) -> Json:
    return {"sha": sha, "url": f"{world.url}/git/commits/{sha}", "html_url": f"{world.html}/commit/{sha}"}


def show_git_commit(world: World, sha: str) -> Json:
    commit = world.git.commits[sha]
    person = {"name": commit.author, "email": f"{commit.author.removesuffix('[bot]')}@example.com",
              "date": stamp(commit.time)}
    return {
        **link(world, sha), "node_id": f"C_{sha}", "message": commit.message, "author": person, "committer": person,
        "tree": {"sha": commit.tree, "url": f"{world.url}/git/trees/{commit.tree}"},
        "parents": [link(world, parent) for parent in commit.parents],
        "verification": {"verified": False, "reason": "unsigned", "signature": None, "payload": None,
                         "verified_at": None}}


def show_commit(world: World, sha: str) -> Json:
    inner = show_git_commit(world, sha)
    author = user(world, world.git.commits[sha].author)
    kept = {key: inner[key] for key in ("url", "author", "committer", "message", "tree", "verification")}
    return {**link(world, sha), "node_id": inner["node_id"], "comments_url": f"{world.url}/commits/{sha}/comments",
            "commit": {**kept, "comment_count": 0}, "author": author, "committer": author, "parents": inner["parents"]}


def show_files(world: World, changes: list[Json], head: str) -> list[Json]:
    return [{**file, "blob_url": f"{world.html}/blob/{head}/{quote(file['filename'])}",
             "raw_url": f"{world.html}/raw/{head}/{quote(file['filename'])}",
             "contents_url": f"{world.url}/contents/{quote(file['filename'])}"} for file in changes]


def changed_files(world: World, base: str | None, head: str) -> list[Json]:
    return show_files(world, world.git.changes(base, head), head)


@route("GET /git/ref/heads/**", "contents")
def get_ref(world: World, request: Request, branch: str) -> Json:
    if not world.branches:
        raise Refusal(409, "Git Repository is empty.")
    if branch not in world.branches:
        raise not_found()
    return show_ref(world, branch)


@route("GET /git/matching-refs/heads/**", "contents")
def list_refs(world: World, request: Request, lead: str) -> list[Json]:
    return [show_ref(world, branch) for branch in sorted(world.branches) if branch.startswith(lead)]


@route("POST /git/refs", "contents", fields="ref! sha!")
def create_ref(world: World, request: Request) -> Reply:
    branch = request.body["ref"].removeprefix("refs/heads/")
    if branch == request.body["ref"] or ".." in branch or any(c in " ~^:?*[\\" or c < " " for c in branch):
        raise Refusal(422, f"{request.body['ref']} is not a valid ref name.")
    if branch in world.branches:
        raise Refusal(422, "Reference already exists")
    if any(other.startswith(branch + "/") or branch.startswith(other + "/") for other in world.branches):
        raise Refusal(422, "Reference update failed")
    move_branch(world, request, branch, request.body["sha"])
    return Reply(201, show_ref(world, branch))


@route("PATCH /git/refs/heads/**", "contents", fields="sha! force")
def update_ref(world: World, request: Request, branch: str) -> Json:
    sha = request.body["sha"]
    if branch not in world.branches:
        raise Refusal(422, "Reference does not exist")
    if sha in world.git.commits and not request.body.get("force") and world.git.between(sha, world.branches[branch]):
        raise Refusal(422, "Update is not a fast forward")
    move_branch(world, request, branch, sha)
    return show_ref(world, branch)


@route("POST /merges", "contents", fields="base! head! commit_message")
def merge_branch(world: World, request: Request) -> Reply:
    base, head = request.body["base"], resolve(world, request.body["head"])
    if base not in world.branches:
        raise Refusal(404, "Base does not exist")
    if not world.git.between(world.branches[base], head):
        return Reply(204)
    files = world.git.merged(world.branches[base], head)
    if files is None:
        raise Refusal(409, "Merge conflict")
    sha = world.git.add_commit(world.git.add_tree(files), [world.branches[base], head],
                               request.body.get("commit_message", f"Merge {head}"), request.login, world.now())
    move_branch(world, request, base, sha)
    return Reply(201, show_commit(world, sha))


@route("DELETE /git/refs/heads/**", "contents")
def delete_ref(world: World, request: Request, branch: str) -> Reply:
    if branch == world.settings.default_branch:
        raise Complaint("an attempt to delete the default branch")
    if not world.branches.pop(branch, None):
        raise Refusal(422, "Reference does not exist")
    for issue in world.issues.values():
        if issue.pull and issue.state == "open" and branch in (issue.pull.head, issue.pull.base):
            issue.state, issue.closed_by = "closed", request.login
            issue.closed = issue.updated = world.now()
    return Reply(204)


@route("GET /git/commits/*", "contents")
def get_git_commit(world: World, request: Request, sha: str) -> Json:
    if sha not in world.git.commits:
        raise not_found()
    return show_git_commit(world, sha)


@route("POST /git/commits", "contents", fields="message! tree! parents author committer")
def create_commit(world: World, request: Request) -> Reply:
    parents = request.body.get("parents", [])
    if request.body["tree"] not in world.git.trees:
        raise Refusal(422, "Tree SHA does not exist")
    if any(parent not in world.git.commits for parent in parents):
        raise Refusal(422, "Parent SHA does not exist or is not a commit object")
    sha = world.git.add_commit(request.body["tree"], parents, request.body["message"], request.login, world.now())
    return Reply(201, show_git_commit(world, sha))


def tree_entries(world: World, tree: str, recursive: bool, lead: str = "") -> list[Json]:
    entries = []
    for name, (kind, sha) in world.git.children(world.git.trees[tree]).items():
        entry: Json = {"path": lead + name, "type": kind, "sha": sha, "url": f"{world.url}/git/{kind}s/{sha}"}
        entry.update({"mode": "100644", "size": len(world.git.blobs[sha])} if kind == "blob" else {"mode": "040000"})
        entries.append(entry)
        if recursive and kind == "tree":
            entries += tree_entries(world, sha, True, f"{lead}{name}/")
    return entries


@route("GET /git/trees/**", "contents", "recursive")
def get_tree(world: World, request: Request, name: str) -> Json:
    ref, _, folder = name.partition(":")
    sha = ref if ref in world.git.trees else world.git.commits[resolve(world, ref)].tree
    for step in filter(None, folder.split("/")):
        kind, sha = world.git.children(world.git.trees[sha]).get(step, ("", ""))
        if kind != "tree":
            raise not_found()
    return {"sha": sha, "url": f"{world.url}/git/trees/{sha}", "truncated": False,
            "tree": tree_entries(world, sha, "recursive" in request.query)}


@route("POST /git/trees", "contents", fields="tree! base_tree")
def create_tree(world: World, request: Request) -> Reply:
    base = request.body.get("base_tree")
    if base and base not in world.git.trees:
        raise Refusal(422, "base_tree is not a valid tree oid")
    files = dict(world.git.trees[base]) if base else {}
    if not request.body["tree"]:
        raise Refusal(422, "Invalid tree info")
    for entry in request.body["tree"]:
        path = entry["path"]
        if (entry.get("mode"), entry.get("type")) != ("100644", "blob") or ("sha" in entry) == ("content" in entry):
            raise Complaint(f"a tree entry that is not a plain file with either sha or content: {entry}")
        if {"", ".", "..", ".git"} & set(path.split("/")):
            raise Refusal(422, "tree.path contains a malformed path component")
        if path.startswith(".github/workflows/") and request.login == BOT:
            raise Refusal(403, "Resource not accessible by integration")
        if "content" in entry:
            files[path] = world.git.add_blob(entry["content"].encode())
        elif entry["sha"] in world.git.blobs:
            files[path] = entry["sha"]
        elif entry["sha"] is not None or not files.pop(path, None):
            raise Refusal(422, "GitRPC::BadObjectState")
    return Reply(201, get_tree(world, request, world.git.add_tree(files)))


def wants_raw(request: Request) -> bool:
    return ".raw" in request.headers.get("accept", "")


@route("GET /git/blobs/*", "contents")
def get_blob(world: World, request: Request, sha: str) -> Json | Reply:
    if sha not in world.git.blobs:
        raise not_found()
    content = world.git.blobs[sha]
    if wants_raw(request):
        return Reply(200, content, {"Content-Type": "application/vnd.github.raw"})
    return {"sha": sha, "node_id": f"B_{sha}", "size": len(content), "url": f"{world.url}/git/blobs/{sha}",
            "encoding": "base64", "content": base64.encodebytes(content).decode()}


@route("POST /git/blobs", "contents", fields="content! encoding")
def create_blob(world: World, request: Request) -> Reply:
    text = request.body["content"]
    sha = world.git.add_blob(base64.b64decode(text) if request.body.get("encoding") == "base64" else text.encode())
    return Reply(201, {"sha": sha, "url": f"{world.url}/git/blobs/{sha}"})


def show_entry(world: World, path: str, kind: str, sha: str) -> Json:
    url, git_url, html = (f"{world.url}/contents/{quote(path)}", f"{world.url}/git/{kind}s/{sha}",
                          f"{world.html}/{kind}/HEAD/{quote(path)}")
    return {"type": "file" if kind == "blob" else "dir", "name": path.split("/")[-1], "path": path, "sha": sha,
            "size": len(world.git.blobs.get(sha, b"")), "url": url, "git_url": git_url, "html_url": html,
            "download_url": f"{world.html}/raw/HEAD/{quote(path)}" if kind == "blob" else None,
            "_links": {"self": url, "git": git_url, "html": html}}


@route("GET /contents/**", "contents", "ref")
def get_contents(world: World, request: Request, path: str) -> Json | Reply | list[Json]:
    files = world.git.files(resolve(world, request.query.get("ref", "HEAD")))
    if path not in files:
        children = world.git.children(files, path)
        entries = [show_entry(world, f"{path}/{name}", *entry) for name, entry in children.items()]
        if not entries:
            raise not_found()
        return entries[:1000]
    blob = get_blob(world, request, files[path])
    if isinstance(blob, Reply):
        return blob
    small = blob["size"] <= 1 << 20
    return {**show_entry(world, path, "blob", files[path]), "encoding": "base64" if small else "none",
            "content": blob["content"] if small else ""}


@route("PUT /contents/**", "contents", fields="message! content! branch sha")
@route("DELETE /contents/**", "contents", fields="message! sha! branch")
def write_contents(world: World, request: Request, path: str) -> Reply:
    branch = request.body.get("branch", world.settings.default_branch)
    if branch not in world.branches:
        raise Refusal(404, f"Branch {branch} not found")
    old = world.git.files(world.branches[branch]).get(path)
    if old and "sha" not in request.body:
        raise Refusal(422, 'Invalid request.\n\n"sha" wasn\'t supplied.')
    if old != request.body.get("sha"):
        raise Refusal(409, f"{path} does not match {request.body['sha']}")
    content = base64.b64decode(request.body["content"]) if request.method == "PUT" else None
    sha = world.git.change(world.branches[branch], {path: content}, request.body["message"], request.login, world.now())
    move_branch(world, request, branch, sha)
    entry = None if content is None else show_entry(world, path, "blob", world.git.files(sha)[path])
    return Reply(200 if old else 201, {"content": entry, "commit": show_git_commit(world, sha)})


@route("GET /commits", "contents", PAGED + "sha")
def list_commits(world: World, request: Request) -> Reply:
    history = world.git.history(resolve(world, request.query.get("sha", "HEAD")))
    return paged(world, request, history, lambda sha: show_commit(world, sha))


@route("GET /commits/*", "contents")
def get_commit(world: World, request: Request, ref: str) -> Json:
    sha = resolve(world, ref)
    parent = next(iter(world.git.commits[sha].parents), None)
    return {**show_commit(world, sha), "files": changed_files(world, parent, sha)[:300]}


@route("GET /compare/**", "contents", PAGED)
def compare(world: World, request: Request, span: str) -> Reply:
    if "..." not in span:
        raise not_found()
    base, head = (resolve(world, ref) for ref in span.split("...", 1))
    common = world.git.merge_base(base, head)
    if not common:
        raise Refusal(404, f"No common ancestor between {base} and {head}.")
    ahead, behind = world.git.between(base, head), world.git.between(head, base)
    # Unpaged, the list is cut to 250 and ends with the newest commit.
    reply = paged(world, request, ahead) if request.query else Reply(200, ahead[-250:])
    html = f"{world.html}/compare/{span}"
    reply.body = {
        "url": f"{world.url}/compare/{span}", "html_url": html, "permalink_url": html, "diff_url": html + ".diff",
        "patch_url": html + ".patch", "base_commit": show_commit(world, base),
        "merge_base_commit": show_commit(world, common), "ahead_by": len(ahead), "behind_by": len(behind),
        "status": [["identical", "behind"], ["ahead", "diverged"]][bool(ahead)][bool(behind)],
        "total_commits": len(ahead), "commits": [show_commit(world, sha) for sha in reply.body],
        **({"files": changed_files(world, common, head)[:300]} if request.query.get("page", "1") == "1" else {})}
    return reply

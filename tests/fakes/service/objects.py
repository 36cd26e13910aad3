"""Git's objects, in memory. A tree is flat: whole paths to blobs."""

from __future__ import annotations

import difflib
import hashlib
from dataclasses import dataclass
from typing import Any, Mapping


@dataclass
class Commit:
    sha: str
    tree: str
    parents: list[str]
    message: str
    author: str
    time: int


def name_of(kind: str, content: bytes) -> str:
    return hashlib.sha1(f"{kind} {len(content)}\0".encode() + content).hexdigest()


class Objects:
    def __init__(self) -> None:
        self.blobs: dict[str, bytes] = {}
        self.trees: dict[str, dict[str, str]] = {}
        self.commits: dict[str, Commit] = {}

    def add_blob(self, content: bytes) -> str:
        sha = name_of("blob", content)
        self.blobs[sha] = content
        return sha

    def add_tree(self, files: Mapping[str, str]) -> str:
        sha = name_of("tree", repr(sorted(files.items())).encode())
        self.trees[sha] = dict(sorted(files.items()))
        return sha

    def add_commit(self, tree: str, parents: list[str], message: str, author: str, time: int, sha: str = "") -> str:
        sha = sha or name_of("commit", repr((tree, parents, message, author, time)).encode())
        self.commits[sha] = Commit(sha, tree, parents, message, author, time)
        return sha

    def files(self, commit: str | None) -> dict[str, str]:
        return self.trees[self.commits[commit].tree] if commit else {}

    def change(self, parent: str | None, edits: Mapping[str, str | bytes | None], message: str, author: str,
               time: int, sha: str = "") -> str:
        """A commit that writes some files and deletes those given as None."""
        files = dict(self.files(parent))
        for path, content in edits.items():
            if content is None:
                files.pop(path, None)
            else:
                files[path] = self.add_blob(content.encode() if isinstance(content, str) else content)
        return self.add_commit(self.add_tree(files), [parent] if parent else [], message, author, time, sha)

    def children(self, files: Mapping[str, str], folder: str = "") -> dict[str, tuple[str, str]]:
        """The names directly in a folder, each with its type and hash."""
        lead = folder + "/" if folder else ""
        found: dict[str, tuple[str, str]] = {}
        below: dict[str, dict[str, str]] = {}
        for path, sha in files.items():
            if path.startswith(lead):
                name, _, rest = path[len(lead):].partition("/")
                if rest:
                    below.setdefault(name, {})[rest] = sha
                else:
                    found[name] = ("blob", sha)
        found.update({name: ("tree", self.add_tree(inner)) for name, inner in below.items()})
        return dict(sorted(found.items()))

    def history(self, commit: str) -> list[str]:
        """The commit and its ancestors, newest first."""
        seen, waiting = set(), [commit]
        while waiting:
            sha = waiting.pop()
            if sha not in seen:
                seen.add(sha)
                waiting += self.commits[sha].parents
        return [sha for sha in reversed(self.commits) if sha in seen]

    def between(self, base: str, head: str) -> list[str]:
        """What head has and base lacks, oldest first."""
        known = set(self.history(base))
        return [sha for sha in reversed(self.history(head)) if sha not in known]

    def merge_base(self, one: str, other: str) -> str | None:
        known = set(self.history(one))
        return next((sha for sha in self.history(other) if sha in known), None)

    def merged(self, base: str, head: str) -> dict[str, str] | None:
        """The files after a merge, or None if both sides changed one file differently."""
        old, ours, theirs = self.files(self.merge_base(base, head)), self.files(base), self.files(head)
        result = {}
        for path in {*old, *ours, *theirs}:
            changed = {side.get(path) for side in (ours, theirs)} - {old.get(path)}
            if len(changed) > 1:
                return None
            sha = changed.pop() if changed else old.get(path)
            if sha:
                result[path] = sha
        return result

    def changes(self, base: str | None, head: str) -> list[dict[str, Any]]:
        old, new = self.files(base), self.files(head)
        removed = {sha: path for path, sha in old.items() if path not in new}
        renamed = {path: removed.pop(sha) for path, sha in new.items() if path not in old and sha in removed}
        files = []
        for path in sorted({*old, *new} - set(renamed.values())):
            if old.get(path) == new.get(path):
                continue
            before, after = (self.blobs.get(sha or "", b"").decode(errors="replace").splitlines()
                             for sha in (old.get(renamed.get(path, path)), new.get(path)))
            patch = list(difflib.unified_diff(before, after, lineterm=""))[2:]
            added, deleted = (sum(line[0] == sign for line in patch) for sign in "+-")
            status = "modified" if path in old and path in new else "removed" if path in old else "added"
            files.append({
                "sha": new.get(path) or old[path], "filename": path, "status": status, "additions": added,
                "deletions": deleted, "changes": added + deleted, **({"patch": "\n".join(patch)} if patch else {}),
                **({"status": "renamed", "previous_filename": renamed[path]} if path in renamed else {})})
        return files

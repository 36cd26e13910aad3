"""A part of flakeguard_pytest.py; see assemble.awk."""
from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path

# The base: the commit that the change started from. The rules are those of fg-screen(1), in lib/git/merge_base.c.

COMMON_BRANCHES = ["main", "master", "trunk", "develop"]
FETCH_SECONDS = 120


class CannotTell(Exception):
    """Why no failure of this run can be excused."""


def first_set(*names: str) -> str:
    # Buildkite and Travis write "false" where there is no pull request.
    return next((os.environ[name] for name in names if os.environ.get(name, "") not in ("", "false")), "")


def github_event(part: str, key: str) -> str:
    try:
        return str(json.loads(Path(first_set("GITHUB_EVENT_PATH")).read_bytes())[part][key] or "")
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def short_branch(ref: str) -> str:
    return re.sub("^refs/heads/", "", ref)


def target_branch() -> str:
    for flag, target in (("CHANGE_ID", "CHANGE_TARGET"), ("TRAVIS_PULL_REQUEST", "TRAVIS_BRANCH"),
                         ("BUILDKITE_PULL_REQUEST", "BUILDKITE_PULL_REQUEST_BASE_BRANCH")):
        if first_set(flag):
            return first_set(target)
    return first_set("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
                     "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME", "BUILDKITE_MERGE_QUEUE_BASE_BRANCH",
                     "SYSTEM_PULLREQUEST_TARGETBRANCH", "BITBUCKET_PR_DESTINATION_BRANCH")


class BaseSearch:
    """Make it before the tests run, since they may change the environment."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.named = folder, os.environ.get("FLAKEGUARD_BASE", "")
        merged = re.fullmatch("refs/pull/.*/merge", first_set("GITHUB_REF", "BUILD_SOURCEBRANCH"))
        self.merge_commit = first_set("GITHUB_SHA", "BUILD_SOURCEVERSION") if merged else ""
        self.target_commit = (first_set("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA",
                                        "BUILDKITE_MERGE_QUEUE_BASE_COMMIT")
                              or github_event("merge_group", "base_sha"))
        self.target_branch = short_branch(target_branch())
        self.branch = short_branch(first_set("GITHUB_REF", "GITHUB_REF_NAME", "CI_COMMIT_BRANCH", "BUILD_SOURCEBRANCH",
                                             "BITBUCKET_BRANCH", "BUILDKITE_BRANCH", "CIRCLE_BRANCH", "TRAVIS_BRANCH",
                                             "BRANCH_NAME"))
        default = (first_set("BRANCH_NAME") if first_set("BRANCH_IS_PRIMARY")
                   else first_set("CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH"))
        self.default_branch = short_branch(default or github_event("repository", "default_branch"))
        by_plugin = first_set("JENKINS_URL", "JENKINS_HOME") and first_set(
            "ghprbPullId", "GITHUB_PR_NUMBER", "gitlabMergeRequestIid", "GERRIT_CHANGE_NUMBER", "pullRequestId")
        self.pull_request = bool(self.target_commit or self.target_branch or merged or by_plugin
                                 or first_set("CIRCLE_PULL_REQUEST", "CIRCLE_PR_NUMBER", "BUILDKITE_PULL_REQUEST"))
        self.in_ci = self.pull_request or first_set("CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL",
                                                    "JENKINS_HOME")
        self.environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        self.head = self.remote = ""

    def run_git(self, *arguments: str) -> str | None:
        try:
            return os.fsdecode(subprocess.run(["git", *arguments], cwd=self.folder, env=self.environment, check=True,
                                              stdin=subprocess.DEVNULL, capture_output=True,
                                              timeout=FETCH_SECONDS).stdout).strip()
        except (OSError, subprocess.SubprocessError):
            return None

    def ask(self, *arguments: str) -> str:
        return self.run_git(*arguments) or ""

    def resolve(self, ref: str) -> str:
        return self.ask("rev-parse", "--quiet", "--verify", ref)

    def merge_base(self, *refs: str) -> str:
        return self.ask("merge-base", "--", "HEAD", *refs)

    def fetch(self, depth: int, refspec: str) -> bool:
        """A whole clone gets no depth, which would cut its history off."""
        shallow = self.ask("rev-parse", "--is-shallow-repository") == "true"
        rest = [f"--depth={depth}", "--", self.remote, refspec, self.head] if shallow else ["--", self.remote, refspec]
        return bool(self.in_ci and self.remote) and \
            self.run_git("fetch", "--no-tags", "--no-recurse-submodules", *rest) is not None

    def fetch_merge_base(self, refspec: str, ref: str) -> str:
        for depth in (100, 5000):
            if not self.fetch(depth, refspec) or self.merge_base(ref):
                break
        return self.merge_base(ref)

    def from_merge(self) -> str:
        """The CI system's own merge has the base as its first parent, and is often fetched alone."""
        if self.head != self.merge_commit:
            return ""
        if not self.resolve("HEAD^1"):
            self.fetch(2, self.head)
        return self.resolve("HEAD^2") and self.resolve("HEAD^1")

    def from_commit(self, commit: str) -> str:
        if not re.fullmatch("(?i)[0-9a-f]{7,64}", commit):
            return ""
        return self.merge_base(commit) or self.fetch_merge_base(commit, commit)

    def remote_ref(self, branch: str) -> str:
        return f"refs/remotes/{self.remote or 'origin'}/{branch}"

    def known_tip(self, branch: str) -> str:
        return self.resolve(self.remote_ref(branch)) or self.resolve(f"refs/heads/{branch}")

    def from_branch(self, branch: str) -> str:
        if not self.pull_request and branch == self.branch:
            return self.head
        tip, upstream = self.known_tip(branch), self.resolve(f"refs/remotes/upstream/{branch}")
        return ((tip and self.merge_base(*filter(None, [tip, upstream])))
                or self.fetch_merge_base(f"+refs/heads/{branch}:{self.remote_ref(branch)}", self.remote_ref(branch)))

    def remote_head(self) -> str:
        """The HEAD of somebody's working copy is whatever they had checked out, and no default branch."""
        url = self.remote and self.ask("remote", "get-url", "--", self.remote)
        if not url or os.path.exists(self.folder / re.sub("^file://", "", url) / ".git"):
            return ""
        target, folder = self.ask("symbolic-ref", "--quiet", self.remote_ref("HEAD")), self.remote_ref("")
        return target[len(folder):] if target.startswith(folder) else ""

    def only_branch(self) -> str:
        names = self.ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        return "" if self.remote or self.pull_request or "\n" in names else names

    def from_default_branch(self) -> str:
        name = (self.default_branch or self.remote_head()
                or next((name for name in COMMON_BRANCHES if self.known_tip(name) or name == self.branch), "")
                or self.only_branch())
        return next(filter(None, map(self.from_branch, [name] if name else COMMON_BRANCHES)), "")

    def from_environment(self) -> str:
        base = self.from_merge() or self.from_commit(self.target_commit)
        if not base and self.target_branch:
            return self.from_branch(self.target_branch)
        return base if base or self.target_commit else self.from_default_branch()

    def is_in_checkout(self) -> bool:
        """Git may be missing, or may refuse a checkout that another user owns."""
        for folder in (self.folder, *self.folder.parents):
            if str(folder) == self.environment.get("GIT_CEILING_DIRECTORIES"):
                break
            if (folder / ".git").exists():
                return True
        return False

    def find(self) -> str:
        """Empty where there is no base to find, as outside a checkout."""
        if self.named == "none":
            return ""
        if not self.ask("rev-parse", "--show-toplevel"):
            if self.named or self.pull_request or self.is_in_checkout():
                raise CannotTell("finding the base needs a git work tree; or set FLAKEGUARD_BASE to none")
            return ""
        self.head = self.resolve("HEAD")
        self.remote = "origin" if self.ask("config", "remote.origin.url") else self.ask("remote").partition("\n")[0]
        base = self.head and (self.merge_base(self.named) if self.named else self.from_environment())
        if not base and (self.head or self.remote or self.named):
            target = self.named or self.target_branch or self.target_commit or "the default branch"
            raise CannotTell(f"git finds no common commit with {target}, so the change may have added its own "
                             "excuse; fetch the history (fetch-depth: 0), or set FLAKEGUARD_BASE")
        return base

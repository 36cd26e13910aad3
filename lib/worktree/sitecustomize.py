"""Python imports this at start-up in a worktree, to load that code in place of the checkout's.

An editable install may be a path, a finder or a link, so each import is checked for where it ends.
"""

import importlib.machinery
import importlib.util
import os
import sys
from typing import Optional, Sequence

HERE = os.path.dirname(os.path.abspath(__file__))
WORKTREE = os.path.dirname(os.path.dirname(HERE))
CHECKOUT = os.environ.get("FLAKEGUARD_CHECKOUT", WORKTREE)
Spec = importlib.machinery.ModuleSpec


def inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def git_agrees(*words: str) -> bool:
    import subprocess

    quiet = subprocess.DEVNULL
    try:
        return subprocess.call(("git", "-C", CHECKOUT) + words, stdout=quiet, stderr=quiet) == 0
    except OSError:
        return False


def redirected(path: str) -> str:
    real = os.path.realpath(path)
    rest = real[len(CHECKOUT):]
    if not inside(real, CHECKOUT) or inside(real, WORKTREE) or "/site-packages" in rest:
        return path
    if inside(real, os.path.dirname(os.path.realpath(os.__file__))):
        return path
    if os.path.exists(WORKTREE + rest):
        return path if os.path.realpath(WORKTREE + rest) == real else WORKTREE + rest
    tracked = os.path.exists(real) and git_agrees("ls-files", "--error-unmatch", "--", real)
    return WORKTREE + rest if tracked else path


def generated(name: str, folders: "list[str]") -> "Spec | None":
    """An install may write a module such as _version.py, which git ignores, beside the source."""
    for folder in folders:
        path = os.path.join(CHECKOUT + folder[len(WORKTREE):], name.rpartition(".")[2] + ".py")
        if inside(folder, WORKTREE) and os.path.isfile(path) and git_agrees("check-ignore", path):
            return importlib.util.spec_from_file_location(name, path)
    return None


class Finder:
    def __init__(self) -> None:
        self.asking = set()  # type: set[str]

    def ask_others(self, name: str, path: Optional[Sequence[str]]) -> "Spec | None":
        self.asking.add(name)
        try:
            for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
                spec = finder.find_spec(name, path, None) if hasattr(finder, "find_spec") else None
                if spec:
                    return spec
            return None
        finally:
            self.asking.discard(name)

    def find_spec(self, fullname: str, path: Optional[Sequence[str]] = None, target: object = None) -> "Spec | None":
        if fullname in self.asking or self not in sys.meta_path:
            return None
        spec = self.ask_others(fullname, path)
        if not spec:
            return generated(fullname, list(path or ()))
        if not spec.has_location or not spec.origin:
            folders = list(spec.submodule_search_locations or ())
            moved = [redirected(folder) for folder in folders]
            if moved != folders:
                spec.submodule_search_locations = moved
            return spec
        origin = redirected(spec.origin)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError("No module named %r in the worktree" % fullname, name=fullname)
        return importlib.util.spec_from_file_location(fullname, origin)


def load_the_hidden_one(folders: "list[str]") -> None:
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", folders)
    if spec and spec.loader:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


position = sys.path.index(HERE) if HERE in sys.path else 0
sys.path[:] = [redirected(folder) for folder in sys.path if folder != HERE]
sys.meta_path.insert(0, Finder())
load_the_hidden_one(sys.path[position:])

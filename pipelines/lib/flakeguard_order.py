"""The pytest runner's plugin: lists a suite's tests, runs chosen ones before a test, or repeats it.

It lies in a folder of the runner's, with the files `before` (ids to run first), `test` and `repeat`,
and answers there in `list` or `ran`. See "Tests in order" in flakeguard-runners(7).
"""
# mypy: allow-untyped-decorators
from __future__ import annotations

import glob
import itertools
import json
import os
import re
from pathlib import Path
from typing import Any

import pytest
from flakeguard_repeat import copy_of

HERE = Path(__file__).parent


def read_ids(name: str) -> list[str]:
    # The legacy report leads an inherited test's id with the file that defines it.
    lines = (HERE / name).read_text(encoding="utf-8").split("\n")
    return [re.sub(r"^[^\[:]*\.py::(?=[^\[]*::)", "", line) for line in lines if line]


def write_ids(name: str, items: list[Any]) -> None:
    (HERE / name).write_text("".join(id_of(item) + "\n" for item in items), encoding="utf-8")


def dotted(path: str) -> str:
    return re.sub(r"\.py$", "", path.replace("/", "."))


def root_of(config: Any) -> Path:
    return Path(str(getattr(config, "rootpath", None) or config.rootdir))


def id_of(item: Any) -> str:
    address, bracket, parameters = item.nodeid.partition("[")
    parts = address.split("::")
    parts[0] = dotted(parts[0])
    return f"{'.'.join(parts[:-1])}::{parts[-1]}{bracket}{parameters}"


def with_secrets(test: str, known: list[str]) -> str:
    """The one known id that has secrets where `test` has their marks, else `test` itself."""
    pieces = re.split(r"\[redacted-[a-p]+\]", test)
    if len(pieces) == 1:
        return test
    fitting = list(filter(re.compile(".+".join(map(re.escape, pieces))).fullmatch, known))
    return fitting[0] if len(fitting) == 1 else test


class Listing:
    def pytest_collection_finish(self, session: Any) -> None:
        write_ids("list", session.items)


class Repeating:
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Any:
        """The copies are made before other plugins look at the test."""
        test = with_secrets(read_ids("test")[0], [id_of(item) for item in items])
        for item in [item for item in items if id_of(item) == test or not (HERE / "before").exists()]:
            items += [copy_of(item) for _ in range(int(read_ids("repeat")[0]) - 1)]
        yield


class Ordering:
    def __init__(self) -> None:
        self.ids = read_ids("before") + read_ids("test")
        # The files of later tests are imported before any test runs, and may pollute by that alone.
        later = read_ids(os.environ["FLAKEGUARD_AFTER"]) if os.environ.get("FLAKEGUARD_AFTER") else []
        self.places = {place for test in self.ids + later
                       for place in itertools.accumulate(test.split("::")[0].split("."), "{}.{}".format)}

    def ignores(self, path: Path, config: Any) -> bool | None:
        """Importing a file can pollute too, so only the files of the chosen tests are imported."""
        if path.name == "__init__.py" or root_of(config) not in path.parents:
            return None
        return dotted(path.relative_to(root_of(config)).as_posix()) not in self.places or None

    if int(pytest.__version__.split(".")[0]) >= 7:
        def pytest_ignore_collect(self, collection_path: Path, config: Any) -> bool | None:
            return self.ignores(collection_path, config)
    else:
        def pytest_ignore_collect(self, path: Any, config: Any) -> bool | None:  # type: ignore[misc]
            return self.ignores(Path(str(path)), config)

    def pytest_collection_finish(self, session: Any) -> None:
        """This comes after every plugin that shuffles or sorts."""
        found = {id_of(item): item for item in session.items}
        known = list(found)
        self.ids = [with_secrets(test, known) for test in self.ids]
        chosen = [found[test] for test in dict.fromkeys(self.ids[:-1]) if test in found and test != self.ids[-1]]
        self.own = [item for item in session.items if id_of(item) == self.ids[-1]]
        session.items[:] = chosen + self.own if self.own else []

    def pytest_runtest_protocol(self, item: Any) -> None:
        if item is self.own[0]:
            write_ids("ran", item.session.items[:-len(self.own)])


def whole_suite(config: Any) -> list[str]:
    """What pytest collects when it is given no path, and the file of the one test that it was given."""
    root = glob.escape(str(root_of(config)))
    paths = [Path(path).resolve() for pattern in config.getini("testpaths")
             for path in sorted(glob.glob(f"{root}/{pattern}", recursive=True))] or [root_of(config).resolve()]
    if (HERE / "suite.json").exists():
        # Under fg-test, the suite is what its command named.
        named = json.loads((HERE / "suite.json").read_text(encoding="utf-8"))["paths"]
        paths = [Path(path).resolve() for path in dict.fromkeys(named) if Path(path).exists()]
    own = Path(config.args[-1].split("::")[0]).resolve()
    if not any(path == own or path in own.parents for path in paths):
        paths.append(own)
    return [str(path) for path in paths]


def pytest_configure(config: Any) -> None:
    vars(config.option).update(dist="no", distload=False, tx=[], maxfail=0, continue_on_collection_errors=True)
    if read_ids("repeat") != ["1"]:
        config.pluginmanager.register(Repeating())
    for name, plugin in ("before", Ordering), ("list", Listing):
        if (HERE / name).exists():
            config.args = whole_suite(config)
            config.pluginmanager.register(plugin())

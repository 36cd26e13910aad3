"""The plugin that fg-scan loads into pytest, to reorder and repeat its tests.

lib/scan/hooks.h describes the variables that it reads and the files that it writes.
"""
from __future__ import annotations

import itertools
import os
import random
import re
import sys
from pathlib import Path
from typing import Any

import pytest
from flakeguard_repeat import copy_of

# They are taken away, so that a pytest which a test starts is left alone.
FOLDER = os.environ.pop("FLAKEGUARD_SCAN", "")
ORDER = os.environ.pop("FLAKEGUARD_SCAN_ORDER", "")
REPEAT = int(os.environ.pop("FLAKEGUARD_SCAN_REPEAT", "") or 1)
PLUGINS = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != __name__]
if PLUGINS:
    os.environ["PYTEST_PLUGINS"] = ",".join(PLUGINS)

ORDERING_MARKS = {"order", "run", "first", "second", "last", "second_to_last", "dependency", "depends",
                  "incremental", "serial", "test_steps"}
STEP = re.compile(r"test_?(step_?)?\d{1,3}_")


def keeps_order(items: list[Any]) -> bool:
    """Whether the project asks for the order of these tests, by marks or by numbering them."""
    for item in items:
        for mark in item.iter_markers():
            if mark.name in ORDERING_MARKS or (mark.name == "random_order" and mark.kwargs.get("disabled")):
                return True
    return len({item.name.split("[")[0] for item in items if STEP.match(item.name)}) > 1


def ordered_parents(items: list[Any]) -> set[Any]:
    """The classes and modules whose own tests must stay as they are."""
    children: dict[Any, list[Any]] = {}
    for item in items:
        children.setdefault(item.parent, []).append(item)
    return {parent for parent, own in children.items() if keeps_order(own)}


def reorder(items: list[Any], depth: int, fixed: set[Any], generator: random.Random) -> list[Any]:
    """Each package, module and class stays together, so that its fixtures are set up once."""
    if len(items) == 1:
        return items
    groups = [list(group) for _, group in itertools.groupby(items, lambda item: id(item.listchain()[depth]))]
    free = [at for at, group in enumerate(groups) if not any(item.parent in fixed for item in group)]
    places = free[::-1] if ORDER == "reverse" else generator.sample(free, len(free))
    moved = dict(zip(free, places))
    return [item for at in range(len(groups))
            for item in reorder(groups[moved.get(at, at)], depth + 1, fixed, generator)]


class Varying:
    def pytest_collection_finish(self, session: Any) -> None:
        """This comes after every plugin that shuffles or sorts."""
        items = list(session.items)
        fixed = ordered_parents(items)
        if ORDER and items:
            items = reorder(items, 1, fixed, random.Random(ORDER))
        session.items[:] = []
        for item in items:
            repeats = item.parent not in fixed and (isinstance(item, pytest.Function) or hasattr(item, "dtest"))
            session.items += [item] + [copy_of(item) for _ in range(REPEAT - 1 if repeats else 0)]
        session.testscollected = len(session.items)


def note_command(config: Any) -> None:
    as_module = Path(sys.argv[0]).name == "__main__.py"
    words = [sys.executable, "-m", "pytest"] if as_module else [sys.argv[0]]
    words += getattr(getattr(config, "invocation_params", None), "args", sys.argv[1:])
    Path(FOLDER, "command").write_bytes(b"".join(os.fsencode(word) + b"\0" for word in words))


def pytest_configure(config: Any) -> None:
    global FOLDER
    if not FOLDER:
        return
    note_command(config)
    if not getattr(config.option, "xmlpath", True):
        config.option.xmlpath = f"{FOLDER}/reports/{os.getpid()}.xml"
    vars(config.option).update(maxfail=0, continue_on_collection_errors=True)
    if ORDER or REPEAT > 1:
        vars(config.option).update(dist="no", distload=False, tx=[])
        config.pluginmanager.register(Varying())
    FOLDER = ""


# The plugin that writes the report must find its path set.
pytest.hookimpl(tryfirst=True)(pytest_configure)

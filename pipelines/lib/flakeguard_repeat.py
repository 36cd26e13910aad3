"""Lets the plugins of fg-scan and of the pytest runner run one test again in the same process.

An item can run only once. Collecting it again would also run its class's and module's set-up again.
"""
from __future__ import annotations

import copy
from typing import Any


def copy_of(item: Any) -> Any:
    """The same test, sharing nothing that pytest makes anew for each test."""
    other = copy.copy(item)
    other.user_properties, other._report_sections = list(item.user_properties), []
    if hasattr(item, "stash"):
        other.stash = other._store = type(item.stash)()
        other.stash._storage.update(item.stash._storage)
    if hasattr(item, "dtest"):
        other.dtest = copy.copy(item.dtest)
        other.dtest.globs = dict(item.dtest.globs)
    elif getattr(item, "cls", None) and hasattr(item.obj, "__self__"):
        for name in ("_obj", "_instance"):
            vars(other).pop(name, None)
    if hasattr(other, "_initrequest"):
        other._initrequest()
    return other

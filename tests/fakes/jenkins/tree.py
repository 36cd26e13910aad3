"""The `tree` parameter, which picks an object's fields and a range of each list."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from service.web import Complaint

# Jenkins ignores a name that it does not know, so a misspelling would survive.
KNOWN = set("""
    _class SHA1 actions activeConfigurations allBuilds artifacts branch building builds cases causes changeSet child
    childReports className color displayName duration enclosingBlockNames errorDetails errorStackTrace failCount
    fileName flakyFailures fullName hash head id inProgress jobs kind lastBuild lastBuiltRevision message name
    nextBuildNumber number origin parameters passCount property pullHash relativePath remoteUrls rerunFailures result
    revision runs shortDescription skipCount skippedMessage source sources stackTrace status suites timestamp
    totalCount url urlName
    """.split())
ONLY_BY_NAME = {"allBuilds"}


@dataclass
class Tree:
    fields: dict[str, Tree] = field(default_factory=dict)
    range: slice = field(default_factory=lambda: slice(None))


def parse_range(text: str) -> slice:
    match = re.fullmatch(r"\{(\d*)(,?)(\d*)\}", text)
    if not match or not match[1] + match[3] or max(int(match[1] or 0), int(match[3] or 0)) >= 1 << 31:
        raise Complaint(f"bad range {text}")
    start = int(match[1] or 0)
    return slice(start, int(match[3]) if match[3] else None) if match[2] else slice(start, start + 1)


def parse_list(tokens: list[str]) -> Tree:
    tree = Tree()
    while True:
        name = tokens.pop()
        if name not in KNOWN or name in tree.fields:
            raise Complaint(f"unknown or repeated field '{name}' in tree")
        child = Tree()
        if tokens[-1] == "[":
            tokens.pop()
            child = parse_list(tokens)
            if tokens.pop() != "]":
                raise Complaint("a bracket is not closed in tree")
        if tokens[-1].startswith("{"):
            child.range = parse_range(tokens.pop())
        tree.fields[name] = child
        if tokens[-1] != ",":
            return tree
        tokens.pop()


def parse(text: str) -> Tree:
    tokens = ["", *reversed(re.findall(r"\{[^}]*\}|[\[\],]|[^\[\],{]+|.", text))]
    tree = parse_list(tokens)
    if tokens != [""]:
        raise Complaint(f"'{tokens[-1]}' is left over in tree")
    return tree


def export(value: Any, tree: Tree | None, depth: int = 3) -> Any:
    """A function stands for what it returns, so only what is asked for is made. With no tree, depth limits it."""
    value = value() if callable(value) else value
    if isinstance(value, list):
        return [export(item, tree and Tree(tree.fields), depth) for item in value[tree.range if tree else slice(None)]]
    if not isinstance(value, dict):
        return value
    if tree is None:
        return {name: export(item, None, depth - 1) for name, item in value.items()
                if name == "_class" or (depth > 0 and name not in ONLY_BY_NAME)}
    return {name: export(item, tree.fields.get(name, Tree())) for name, item in value.items()
            if name == "_class" or name in tree.fields}

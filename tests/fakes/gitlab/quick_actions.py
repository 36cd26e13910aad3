"""Finds the commands, such as /close, in a note or a description."""

from __future__ import annotations

import re

from service import markdown

NAMES = """approve assign assign_reviewer award cc clone close confidential copy_metadata done draft due duplicate
    estimate label labels lock merge milestone move promote react ready reassign rebase relabel relate remove_label
    reopen shrug spend subscribe tableflip target_branch title todo unassign unlabel unlock unsubscribe
    weight""".split()
COMMAND = re.compile(rf"/({'|'.join(NAMES)})(?: (.*))?\s*", re.IGNORECASE)


def fenced_for_old_servers(lines: list[str]) -> set[int]:
    """A block ends at the first line of exactly three backticks, however long its fence, and needs that end."""
    inside: set[int] = set()
    for place, line in enumerate(lines):
        if place not in inside and line.startswith("```") and "```" in lines[place + 1:]:
            inside.update(range(place, lines.index("```", place + 1) + 1))
    return inside


def extract(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The text as it is saved, and each command with its argument.

    A client cannot choose its server, so a line is safe only if old and new servers both take it for code.
    """
    lines = text.replace("\r", "").split("\n")
    code = fenced_for_old_servers(lines) & markdown.fenced(lines)
    found = {place: match for place, line in enumerate(lines)
             if place not in code and (match := COMMAND.fullmatch(line))}
    kept = "\n".join(line for place, line in enumerate(lines) if place not in found)
    return kept.rstrip(), [(match[1].lower(), match[2] or "") for match in found.values()]

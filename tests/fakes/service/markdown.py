"""Which parts of a ticket's text are code, and whom the rest mentions."""

from __future__ import annotations

import html
import re

# Whichever comes first wins: an escaped character, a code span or a comment.
INLINE = re.compile(r"\\[\\`<]|(?<!`)(`+)(?!`)(?:(?!\n\n).)+?(?<!`)\1(?!`)|<!--.*?-->|<code>.*?</code>", re.DOTALL)
MENTION = re.compile(r"(?<![\w/])@(\w[\w./-]*\w|\w)", re.ASCII)


def fenced(lines: list[str]) -> set[int]:
    """The places of the lines in fenced blocks, by CommonMark's rule."""
    inside, fence = set(), ""
    for place, line in enumerate(lines):
        if fence:
            inside.add(place)
            if re.fullmatch(rf" {{0,3}}{fence}{fence[0]}*[ \t]*", line):
                fence = ""
        elif opening := re.fullmatch(r" {0,3}(?:(`{3,})[^`]*|(~{3,}).*)", line):
            inside.add(place)
            fence = opening[1] or opening[2]
    return inside


def mentions(text: str, escapes: bool) -> list[str]:
    """With `escapes`, a backslash stops a mention. An entity such as &#64; never does."""
    lines = re.split(r"\r\n|\r|\n", text)
    code = fenced(lines)
    prose = INLINE.sub(" ", "\n".join("" if place in code else line for place, line in enumerate(lines)))
    return MENTION.findall(html.unescape(prose.replace("\\@", " ") if escapes else prose))

"""A part of flakeguard_pytest.py; see assemble.awk."""
from __future__ import annotations

import hashlib
import re

from pytest_secrets import cleared

# Signature version 1, which never changes. It works on bytes, as the programs do.

COLOUR = re.compile(rb"#x1B\[[0-9;]*m?|\x1b\[[ -?]*[@-~]")
WORD = re.compile(rb"[A-Za-z0-9]*")
PACKAGE = re.compile(rb"((?:[a-z_][a-z0-9_]*\.)+)[A-Z][A-Za-z0-9]*(.?)")
PATH_END = b" \"'`()[]{}<>,;"
PATH = re.compile(rb"(?:[A-Za-z]:[\\/]|/|file:/)[^%s]*" % re.escape(PATH_END))
TEMPORARY_NAME = re.compile(rb"tmp[a-z0-9_]{8}(?![a-z0-9_])")
TEMPORARY_PATH = re.compile(rb"[\\/](?:(?i:tmp|_?temp)(?:[\\/]|$)|var/folders/|%s)" % TEMPORARY_NAME.pattern)
QUOTE = re.compile(rb'("(?:\\.|[^"])*)"?')
STATUS_LABEL = re.compile(rb"(?i)(?<![a-z])(?:http|status|code|statuscode|signal)[ :=]*$")
CALENDAR = b"mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec am pm".split()


def skip_traceback(message: bytes) -> bytes:
    exception = re.search(rb"\n[A-Za-z]", message)
    is_traceback = message.startswith(b"Traceback (most recent call last):")
    return message[exception.start() + 1:] if exception and is_traceback else message


def gist(message: bytes) -> bytes:
    """The first line, and the next one too after a line that only announces it with a colon."""
    words: list[bytes] = []
    for line in COLOUR.sub(b"", message).split(b"\n"):
        words += line.split()
        if words and not words[-1].endswith(b":"):
            break
    return b" ".join(words)[:2000].rstrip()


def add_mask(out: bytes) -> bytes:
    """One mask stands for a whole date, address, UUID or list of numbers, with their signs."""
    out = re.sub(rb"(?<![^ (\[{<=:])-$", b"", out)
    return re.sub(rb"#[.,:+ -]{0,2}$", b"", out) + b"#"


def add_word(out: bytes, word: bytes) -> bytes:
    if len(word) <= 3 and word.isdigit() and STATUS_LABEL.search(out):
        return out + word
    runs = re.findall(rb"[0-9]+|[A-Za-z]+", word)
    is_hex = re.fullmatch(rb"[0-9a-fA-F]+", word)
    if (word[:1].isdigit() or (len(word) >= 6 and len(runs) > 3)
            or (is_hex and (len(runs) > 1 or len(word) >= 7 or (len(word) == 4 and out.endswith(b"#-"))))
            or (word[:1].isupper() and word.lower() in CALENDAR)):
        return add_mask(out)
    for run in runs:
        out = add_mask(out) if run.isdigit() else out + run
    return out


def package_length(text: bytes, at: int) -> int:
    found = None if at and text[at - 1] in b"._-/\\" else PACKAGE.match(text, at)
    return len(found[1]) if found and (found[1].count(b".") > 1 or (not at and found[2] in b":")) else 0


def path_length(text: bytes, at: int) -> int:
    """What to pass over of an absolute path: its folders, or all of it if it is a temporary one."""
    found = None if at and text[at - 1] not in PATH_END + b"=" else PATH.match(text, at)
    if not found:
        return 11 if TEMPORARY_NAME.match(text, at) else 0
    folders = found[0].replace(b"\\", b"/").rfind(b"/") + 1
    return len(found[0]) if TEMPORARY_PATH.search(found[0]) else folders if folders > 1 else 0


def mask(text: bytes) -> bytes:
    out, at = b"", 0
    while at < len(text):
        at += package_length(text, at)
        path, quote, word = path_length(text, at), QUOTE.match(text, at), WORD.match(text, at)
        if path:
            out, at = out + b"/", at + path
        elif quote and len(quote[1]) > 48 and text.count(b'"', 0, at) == 2:
            out, at = out + b'""', quote.end()
        elif word and word[0]:
            out, at = add_word(out, word[0]), word.end()
        else:
            out, at = out + text[at:at + 1], at + 1
    return out


def repeat_length(text: bytes, at: int) -> int:
    """The length of ", ITEM" at `at` if that repeats the item before it in a list, else 0."""
    for length in range(1, min(at, 160) if text.startswith(b", ", at) else 0):
        item, end = at - length, at + 2 + length
        starts_item = text[item - 1] in b"[({" or text.endswith(b", ", 0, item)
        if starts_item and text.startswith(text[item:at], at + 2) and text[end:end + 1] in b",])}":
            return 2 + length
    return 0


def signature_v1(message: bytes) -> str:
    text, out, at = mask(gist(skip_traceback(message))), b"", 0
    while at < len(text) and len(out) < 160:
        repeat = repeat_length(text, at)
        out += b"" if repeat else text[at:at + 1]
        at += repeat or 1
    return "1:" + hashlib.sha256(out).hexdigest()[:16]


# Signature version 2, which never changes either; see flakeguard-signatures(7).

FAILURE_PATTERNS = rb"""
@FAILURE_PATTERNS@
"""
PATTERNS = {name.decode(): lines.replace(b"\n    ", b"")
            for name, lines in re.findall(rb"(?m)^(\w+)((?:\n    .*)+)", FAILURE_PATTERNS)}
LINE_LIMIT = 240
ITEM = rb"[\w#\x80-\xff]+"
LISTED = re.compile(rb"""%s(?:['"]*,[ '"]*%s)*""" % (ITEM, ITEM))


def find(pattern: str, text: bytes) -> list[bytes]:
    return [found[found.lastindex or 0] for found in re.finditer(PATTERNS[pattern], text)]


def without(pattern: str, text: bytes) -> bytes:
    return re.sub(PATTERNS[pattern], b"", text)


def masked(line: bytes) -> bytes:
    """The line without what varies from run to run, the order of items included."""
    text, out, at = mask(without("shortened_text", without("wording", line))), b"", 0
    while at < len(text) and len(out) < LINE_LIMIT:
        words, start, depth = LISTED.match(text, at), at, int(text[at] in b"[({")
        at = words.end() if words else at + 1
        while depth and at < len(text):
            depth += (text[at] in b"[({") - (text[at] in b"])}")
            at += 1
        piece, bracketed = text[start:at], text[start] in b"[({"
        if bracketed and ((depth and len(piece) >= LINE_LIMIT) or find("shortened", piece)):
            out += b"[...]"
        elif bracketed or (words and b"," in piece):
            out += b"[%s]" % b" ".join(sorted(set(re.findall(ITEM, piece))))
        else:
            out += piece
    return out[:LINE_LIMIT]


def read_lines(text: bytes, values: list[bytes]) -> list[bytes]:
    """The lines that say something, each joined to any that it announces with a colon."""
    lines: list[bytes] = []
    announced = False
    for line in map(gist, skip_traceback(text).split(b"\n")):
        if not line or find("framing", line):
            continue
        if lines and find("side", line):
            values.append(line)
            announced = False
            continue
        lines.append(lines.pop() + b" " + line if announced else line)
        announced = line.endswith(b":") and len(lines[-1]) < LINE_LIMIT
    return lines


def telling_lines(body: list[bytes], is_trace: bool) -> list[bytes]:
    """The first line of a trace and its further errors, or the complaints of a log and its last line."""
    lines = [line for at, line in enumerate(body)
             if at == (0 if is_trace else len(body) - 1) or find("thrown" if is_trace else "complaint", line)]
    return lines[:1] + lines[1:][-3:]


def place_facts(trace: bytes, values: bytes, is_telling: bool) -> list[tuple[bytes, bytes]]:
    if find("stopped", values):
        return []
    statements, frames = find("statement", trace), find("frame", trace)
    if statements:
        chosen = statements[:1] + [later for later in statements[1:] if find("assertion", later)]
        return [(b"statement", without("layout", cleared(statement, []))) for statement in chosen]
    own = [frame for frame in frames if find("test_frame", frame)][:1]
    thrower = [] if frames[:1] == own or is_telling or find("timeout", values) else frames[:1]
    return [(b"in", without("generated", frame)) for frame in thrower + own] + \
        [(b"cause", cause) for cause in find("cause", trace)[-1:]]


def signature_v2(message: bytes, detail: bytes) -> str:
    values: list[bytes] = []
    trace = detail or message
    has_statement = bool(find("statement", trace))
    said = read_lines(message, values)[:1] or (message.split(b"\n")[:1] if message else [])
    values += said
    body = [] if find("pytest", detail) else read_lines(detail, values)
    told = [cleared(line, []) for line in telling_lines(body, has_statement or bool(find("trace", detail)))]
    joined = b"".join(line + b"\n" for line in values + told)
    facts = [(b"error", error) for error in dict.fromkeys(map(masked, said + told))]
    facts += place_facts(trace, joined, bool(facts) and len(facts[0][1]) >= 100)
    expected = find("expected", joined)[:1]
    facts += [(b"expected", number) for number in expected if not has_statement]
    statuses = find("status", joined) if not expected or find("expected_status", expected[0]) else []
    facts += [(b"status", status) for status in sorted(set(statuses))]
    text = b"".join(b"%s %s\n" % (label, fact[:LINE_LIMIT]) for label, fact in facts) + (b"detail\n" if detail else b"")
    return "2:" + hashlib.sha256(text).hexdigest()[:16]

"""A part of flakeguard_pytest.py; see assemble.awk."""
from __future__ import annotations

import hashlib
import os
import re

# Secrets are cleared from ids and messages just as the programs do it; see flakeguard-secrets(7).

SECRET_RULES = rb'''
@SECRET_RULES@
'''
SECRET_MARK = re.compile(rb"\[redacted(?:-[a-p]*)?\]")
LOW_FIVE_BITS = bytes(byte & 31 for byte in range(256))


def read_secret_rules() -> tuple[dict[bytes, bytes], list[tuple[list[bytes], bytes]]]:
    """The named parts, and each rule's hints and pattern."""
    parts: dict[bytes, bytes] = {}
    rules = []
    for kind, words, lines in re.findall(rb"(?m)^(\w+) (.*)((?:\n    .*)+)", SECRET_RULES):
        pattern = re.sub(rb"\{([A-Z_]+)\}", lambda found: parts[found[1]], lines.replace(b"\n    ", b""))
        if kind == b"part":
            parts[words] = pattern
        else:
            rules.append(([hint.translate(LOW_FIVE_BITS) for hint in words.split()], pattern))
    return parts, rules


SECRET_PARTS, SECRET_PATTERNS = read_secret_rules()


def tagged_mark(secret: bytes) -> bytes:
    is_long = len(secret) >= 32
    digits = hashlib.pbkdf2_hmac("sha256", secret, b"flakeguard", 1 if is_long else 4096).hex()[:8 if is_long else 4]
    return b"[redacted-%s]" % bytes(ord("a") + int(digit, 16) for digit in digits)


def apply_secret_rules(text: bytes, is_id: bool) -> bytes:
    def replace(found: re.Match[bytes]) -> bytes:
        group = found.lastindex
        if not group or not found[group] or SECRET_MARK.fullmatch(found[group]):
            return found[0]
        mark = tagged_mark(found[group]) if is_id else b"[redacted]"
        return found.string[found.start():found.start(group)] + mark + found.string[found.end(group):found.end()]

    folded = text.translate(LOW_FIVE_BITS)
    for hints, pattern in SECRET_PATTERNS:
        if any(hint in folded for hint in hints):
            text = re.sub(pattern, replace, text)
    return text


def own_secrets() -> list[bytes]:
    values = [os.fsencode(value).strip() for name, value in os.environ.items()
              if re.match(SECRET_PARTS[b"SECRET_VARIABLE"], os.fsencode(name) + b"=")]
    return [value for value in values if len(value) >= 8 and value not in b"[redacted]"]


def cleared(text: bytes, values: list[bytes]) -> bytes:
    for _ in range(6):
        before, text = text, re.sub(rb"\x1b\[[ -?]*[@-~]", b"", text)
        for value in values:
            text = text.replace(value, b"[redacted]")
        text = apply_secret_rules(text, False)
        if text == before:
            return text
    return b"[redacted]"


def cleared_id(test: bytes) -> bytes:
    text = test
    for _ in range(6):
        before, text = text, apply_secret_rules(text, True)
        if text == before:
            return text
    return tagged_mark(test)

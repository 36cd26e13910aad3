"""Faults that a test injects into the requests of the programs."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Callable

from .web import Complaint, Reply

# Not statuses: the connection is closed with no reply, or half-way through the body.
DROP, CUT = "drop", "cut"
KINDS = "status drop cut garbage empty rate-limit secondary forbidden expired-url stall meanwhile".split()


@dataclass
class Fault:
    kind: str = "status"
    match: str = ""  # searched for in "METHOD /path?query"; blob storage is "GET /blob/..."
    nth: int = 1  # the first matching request that is hit
    times: int = 1  # -1 is for ever
    after: bool = False  # carry the request out first
    status: int = 0
    message: str = ""
    verb: str = ""  # of the control API: "meanwhile" performs it, with the body, just before the request
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    seconds: float = 0  # until the limit's reset, of retry-after, or of the stall
    seen: int = 0
    fired: int = 0

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise Complaint(f"unknown fault {self.kind}")

    def hits(self, line: str) -> bool:
        if not re.search(self.match, line):
            return False
        self.seen += 1
        return self.seen >= self.nth and self.fired != self.times

    def apply(self, carry_out: Callable[[], Reply], refuse: Callable[[Fault], Reply]) -> Reply:
        self.fired += 1
        if self.kind in (CUT, "garbage", "empty", "stall", "meanwhile"):
            reply = self.spoil(carry_out())
        else:
            if self.after:
                carry_out()
            reply = self.refusal(refuse)
        reply.headers.update(self.headers)
        return reply

    def spoil(self, reply: Reply) -> Reply:
        if self.kind == "garbage":
            return Reply(200, b"<html>Sign in to the proxy</html>", {"Content-Type": "text/html"})
        if self.kind == "empty" and isinstance(reply.body, dict):
            return Reply(200, {key: 0 if key == "total_count" else [] for key in reply.body})
        return Reply(200, []) if self.kind == "empty" else reply

    def refusal(self, refuse: Callable[[Fault], Reply]) -> Reply:
        if self.kind == "expired-url":
            return storage_error(403, "AuthenticationFailed")
        if self.body is not None:
            return Reply(self.status or 200, self.body.encode() if isinstance(self.body, str) else self.body)
        return refuse(self)


def storage_error(status: int, code: str) -> Reply:
    body = f'<?xml version="1.0" encoding="utf-8"?><Error><Code>{code}</Code></Error>'
    return Reply(status, body.encode(), {"Content-Type": "application/xml"})

"""Requests, replies, the table of routes, and times."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any, Callable

Json = dict[str, Any]


@dataclass
class Request:
    method: str
    path: str  # decoded, without the prefix of the settings
    query: dict[str, str]
    headers: dict[str, str]  # names in lower case
    body: Any
    login: str = ""
    raw_path: str = ""  # not decoded, so %2F differs from /
    raw_query: str = ""  # with every value of a repeated name


@dataclass
class Reply:
    status: int = 200
    body: Any = None  # bytes go as they are, anything else as JSON
    headers: dict[str, str] = field(default_factory=dict)

    def encoded(self) -> bytes:
        if self.body is None:
            return b""
        return self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()


class Refusal(Exception):
    """An error that the service would give."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Complaint(Exception):
    """Something that the fake does not know, or that no client of ours may do. It fails the test."""


Handler = Callable[..., Any]


@dataclass
class Route:
    method: str
    pattern: re.Pattern[str]
    query: set[str]
    fields: set[str]
    permission: str
    handler: Handler

    def check(self, request: Request) -> list[str]:
        """Gives the required fields that are missing. Services ignore a misspelt name, so such a bug would survive."""
        unknown = (set(request.query) - self.query) | (set(request.body or ()) - self.fields)
        if unknown:
            raise Complaint(f"unknown parameter {', '.join(sorted(unknown))}")
        return sorted(name[:-1] for name in self.fields if name.endswith("!") and name[:-1] not in (request.body or ()))


ROUTES: list[Route] = []


def route(line: str, permission: str, query: str = "", fields: str = "") -> Callable[[Handler], Handler]:
    """Registers "METHOD /path" below the repository: # is a number, * a segment and ** the rest.

    The handler gets the world, the request and those parts, and returns a Reply or the body of a 200.
    A field that ends in ! is required.
    """
    method, path = line.split(" ")
    pattern = re.sub(r"\*\*|\*|#", lambda m: {"**": "(.+)", "*": "([^/]+)", "#": r"(\d+)"}[m[0]], path.rstrip("/"))
    names = set(fields.split()) | set(fields.replace("!", "").split())

    def register(handler: Handler) -> Handler:
        ROUTES.append(Route(method, re.compile(pattern), set(query.split()), names, permission, handler))
        return handler

    return register


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds), timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds_of(text: str) -> int:
    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    return int(moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp())

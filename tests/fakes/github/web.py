"""GitHub's errors and paging."""

from __future__ import annotations

import re
from typing import Any, Callable, Sequence, TypeVar
from urllib.parse import urlencode

from service import web
from service.web import Json, Reply, Request

from .world import World

Item = TypeVar("Item")
DOCS = "https://docs.github.com/rest"


class Refusal(web.Refusal):
    def __init__(self, status: int, message: str, *errors: Json, headers: dict[str, str] | None = None) -> None:
        body: Json = {"message": message, "documentation_url": DOCS, "status": str(status)}
        if errors:
            body["errors"] = list(errors)
        super().__init__(Reply(status, body, headers or {}))


def not_found() -> Refusal:
    return Refusal(404, "Not Found")


def invalid(resource: str, message: str) -> Refusal:
    return Refusal(422, "Validation Failed", {"resource": resource, "code": "custom", "message": message})


PAGED = "page per_page "


def paged(world: World, request: Request, items: Sequence[Item], show: Callable[[Item], Any] = lambda item: item,
          key: str = "", total: int | None = None) -> Reply:
    """One page, wrapped in {total_count, KEY} if there is a key. Links name the repository by id, as GitHub's do."""
    size = max(1, min(int(request.query.get("per_page", 30)), world.settings.max_page))
    page = max(1, int(request.query.get("page", 1)))
    last = max(1, -(-len(items) // size))
    shown = [show(item) for item in items[(page - 1) * size:page * size]]
    reply = Reply(200, {"total_count": len(items) if total is None else total, key: shown} if key else shown)
    below = re.sub(r"^/(repos/[^/]+/[^/]+|repositories/\d+)", "", request.path)
    links = [("prev", page - 1)] * (page > 1) + [("next", page + 1), ("last", last)] * (page < last)
    links += [("first", 1)] * (page > 1)
    if links:
        reply.headers["Link"] = ", ".join(
            f'<{world.api}/repositories/{world.id}{below}?{urlencode({**request.query, "page": to})}>; rel="{rel}"'
            for rel, to in links)
    return reply

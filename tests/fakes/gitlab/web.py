"""GitLab's errors, parameters and paging."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any, Callable, Sequence, TypeVar
from urllib.parse import parse_qsl, unquote, urlencode

from service import web
from service.web import Reply, Request

from .world import World

Item = TypeVar("Item")
PAGED = "id page per_page "  # GitLab's links repeat the project as `id`
TIMES = " created_after created_before updated_after updated_before "


class Refusal(web.Refusal):
    """The message is a string, an array or an object. What is wrong with a parameter comes under "error"."""

    def __init__(self, status: int, message: Any, key: str = "message") -> None:
        super().__init__(Reply(status, {key: message}))


def not_found(what: str = "") -> Refusal:
    return Refusal(404, f"404 {what} Not Found" if what else "404 Not found")


def forbidden(why: str = "") -> Refusal:
    return Refusal(403, "403 Forbidden" + (f" - {why}" if why else ""))


def choice(fields: dict[str, Any], name: str, values: str) -> str:
    """The first of the values is the default."""
    value: str = fields.get(name, values.split()[0])
    if value not in values.split():
        raise Refusal(400, f"{name} does not have a valid value", "error")
    return value


def flag(fields: dict[str, Any], name: str) -> bool:
    return str(fields.get(name)).lower() in ("true", "1", "yes")


def required(request: Request, name: str) -> str:
    if name not in request.query:
        raise Refusal(400, f"{name} is missing", "error")
    return request.query[name]


def repeated(request: Request, name: str) -> list[str]:
    return [value for key, value in parse_qsl(request.raw_query) if key in (name, name + "[]")]


def moment(request: Request, name: str, default: str) -> float:
    if name not in request.query:
        return float(default)
    try:
        time = datetime.fromisoformat(request.query[name].replace("Z", "+00:00"))
    except ValueError:
        raise Refusal(400, f"{name} is invalid", "error") from None
    return time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp()


def time_filter(request: Request) -> Callable[[int, int], bool]:
    """Takes the times of creation and of the last update."""
    bounds = [(moment(request, f"{name}_after", "-inf"), moment(request, f"{name}_before", "inf"))
              for name in ("created", "updated")]
    return lambda *times: all(low < time + 0.25 < high for time, (low, high) in zip(times, bounds))


def paged(world: World, request: Request, items: Sequence[Item],
          show: Callable[[Item], Any] = lambda item: item) -> Reply:
    """One page. What is shown as None is taken out afterwards, so a short page need not be the last."""
    size = max(1, min(int(request.query.get("per_page", 20)), world.settings.max_page))
    page = max(1, int(request.query.get("page", 1)))
    last = max(1, -(-len(items) // size))
    shown = [one for one in map(show, items[(page - 1) * size:page * size]) if one is not None]
    links = {"prev": page - 1, "next": page + 1 if page < last else 0, "first": 1}
    headers = {"X-Page": page, "X-Per-Page": size, "X-Prev-Page": links["prev"] or "",
               "X-Next-Page": links["next"] or ""}
    if world.settings.totals:
        links["last"] = last
        headers.update({"X-Total": len(items), "X-Total-Pages": last})
    kept = [pair for pair in parse_qsl(request.raw_query) if pair[0] not in PAGED.split()]
    kept += [("id", unquote(project)) for project in request.raw_path.split("/")[2:3]]
    headers["Link"] = ", ".join(
        f'<{world.api}{request.raw_path}?{urlencode([*kept, ("page", to), ("per_page", size)])}>; rel="{rel}"'
        for rel, to in links.items() if to)
    return Reply(200, shown, {name: str(value) for name, value in headers.items()})

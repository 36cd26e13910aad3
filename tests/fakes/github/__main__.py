"""Serves the fake GitHub."""

from __future__ import annotations

import time

from service.control import Control
from service.faults import Fault
from service.server import Service, serve
from service.web import Reply, Request

from . import gateway
from .web import Refusal
from .world import World

SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."


class GitHub(Service):
    token = gateway.TOKEN
    socket_origin = "http://api.github.localhost"

    def __init__(self) -> None:
        self.world = World()
        super().__init__(Control(self.world))

    def is_person(self, request: Request) -> bool:
        return gateway.token_of(request).startswith(gateway.PERSON)

    def answer(self, request: Request) -> Reply:
        return (gateway.answer if self.is_person(request) else gateway.answer_program)(self.world, request)

    def error(self, status: int, message: str) -> Reply:
        return Refusal(status, message).reply

    def refuse(self, fault: Fault) -> Reply:
        if fault.kind == "rate-limit":
            return Refusal(fault.status or 403, "API rate limit exceeded for installation.", headers={
                "x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time() + fault.seconds))}).reply
        if fault.kind == "secondary":
            headers = {"retry-after": str(int(fault.seconds))} if fault.seconds else {}
            return Refusal(fault.status or 403, SECONDARY, headers=headers).reply
        if fault.kind == "forbidden":
            return self.error(403, fault.message or "Resource not accessible by integration")
        return super().refuse(fault)


serve(GitHub())

"""Serves the fake GitLab."""

from __future__ import annotations

from service.faults import Fault
from service.server import Service, serve
from service.web import Reply, Request

from . import gateway
from .control import Control
from .web import Refusal
from .world import World


class GitLab(Service):
    token = gateway.TOKEN

    def __init__(self) -> None:
        self.world = World()
        super().__init__(Control(self.world))

    def is_person(self, request: Request) -> bool:
        return gateway.token_of(request).startswith(gateway.PERSON)

    def answer(self, request: Request) -> Reply:
        reply = (gateway.answer if self.is_person(request) else gateway.answer_program)(self.world, request)
        reply.headers.setdefault("Content-Type", "application/json")
        return reply

    def error(self, status: int, message: str) -> Reply:
        return Refusal(status, message).reply

    def refuse(self, fault: Fault) -> Reply:
        if fault.kind == "rate-limit":
            return gateway.throttled(int(fault.seconds), self.world.now() + int(fault.seconds))
        if fault.kind == "secondary":  # the limit of one endpoint, which does not say how long to wait
            return Refusal(429, {"error": "This endpoint has been requested too many times. Try again later."}).reply
        return super().refuse(fault)


serve(GitLab())

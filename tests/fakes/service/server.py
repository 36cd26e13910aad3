"""Serves a service's API and its blob storage on two loopback ports, and prints "API_URL STORAGE_URL TOKEN" when ready.

With FAKE_TRANSCRIPT naming a folder, each exchange with the API is written to a file there.
With FAKE_SOCKET it also listens on that Unix socket.
"""

from __future__ import annotations

import json
import os
import socketserver
import threading
import time
import traceback
from abc import ABC, abstractmethod
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from .control import Control
from .faults import CUT, DROP, Fault, storage_error
from .web import Complaint, Reply, Request

LOCK = threading.Lock()
TRANSCRIPT = os.environ.get("FAKE_TRANSCRIPT")
SOCKET = os.environ.get("FAKE_SOCKET")


class Service(ABC):
    """What each fake gives to serve()."""

    token: str
    socket_origin = ""  # the name by which a client asks for the Unix socket

    def __init__(self, control: Control) -> None:
        self.control = control

    @abstractmethod
    def is_person(self, request: Request) -> bool:
        """A person's requests meet no faults and are not logged."""

    @abstractmethod
    def answer(self, request: Request) -> Reply:
        """To a program or a person."""

    @abstractmethod
    def error(self, status: int, message: str) -> Reply:
        """In the service's own form."""

    def refuse(self, fault: Fault) -> Reply:
        """The reply of a fault whose kind is status, forbidden, rate-limit or secondary."""
        if fault.kind == "status":
            return self.error(fault.status or 502, fault.message or "Server Error")
        if fault.kind == "forbidden":
            return self.error(403, fault.message or "403 Forbidden")
        reply = self.error(fault.status or 429, "Retry later")
        reply.headers["Retry-After"] = str(int(fault.seconds))
        return reply

    def answer_storage(self, request: Request) -> Reply:
        world = self.control.world
        if {"authorization", "private-token", "job-token"} & set(request.headers) or self.token in repr(request):
            raise Complaint("the token was sent to blob storage")
        download = world.downloads.get(request.query.get("sig", ""))
        if not download or world.now() > download[0]:
            return storage_error(403, "AuthenticationFailed")
        return Reply(200, download[2](), {"Content-Type": download[1]})


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    service: Service

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass  # tests kill clients

    def serve(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        content = self.rfile.read(length)
        if len(content) < length:
            raise ConnectionError
        with LOCK:
            try:
                reply, fault = self.answer(content)
            except Exception as error:
                why = str(error) if isinstance(error, Complaint) else traceback.format_exc()
                self.service.control.complaints.append(f"{self.command} {self.path}: {why}")
                reply, fault = self.service.error(400, f"the fake says: {why}"), None
        self.send(reply, fault)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = serve

    def answer(self, content: bytes) -> tuple[Reply, Fault | None]:
        url, world = urlsplit(self.path), self.service.control.world
        request = Request(self.command, unquote(url.path), dict(parse_qsl(url.query, keep_blank_values=True)),
                          {name.lower(): value for name, value in self.headers.items()},
                          json.loads(content.decode()) if content else None, raw_path=url.path, raw_query=url.query)
        if request.path.startswith("/_fake/"):
            verb = request.path.removeprefix("/_fake/")
            return Reply(200, self.service.control.perform(verb, request.body or {})), None
        storage = f"http://{request.headers.get('host')}" == world.storage
        if not storage:
            if not request.path.startswith(world.settings.prefix + "/"):
                return self.service.error(404, "Not Found"), None
            request.path = request.path.removeprefix(world.settings.prefix)
            request.raw_path = request.raw_path.removeprefix(world.settings.prefix)
        if not storage and self.service.is_person(request):
            reply, fault = self.service.answer(request), None
        else:
            reply, fault = self.answer_program(request, storage)
        if TRANSCRIPT and not storage:
            self.transcribe(TRANSCRIPT, request, None if fault else reply)
        return reply, fault

    def answer_program(self, request: Request, storage: bool) -> tuple[Reply, Fault | None]:
        def carry_out() -> Reply:
            return (self.service.answer_storage if storage else self.service.answer)(request)

        query = urlsplit(self.path).query
        line = f"{request.method} {request.path}" + (f"?{unquote(query)}" if query else "")
        entry = {"line": line, "method": request.method, "path": request.path, "query": request.query,
                 "headers": request.headers, "body": request.body, "storage": storage, "status": 400,
                 "time": time.time()}
        self.service.control.requests.append(entry)
        fault = next(iter([fault for fault in self.service.control.faults if fault.hits(line)]), None)
        if fault and fault.kind == "meanwhile":
            self.service.control.perform(fault.verb, fault.body or {})
        reply = fault.apply(carry_out, self.service.refuse) if fault else carry_out()
        entry.update(status=reply.status, fault=fault and fault.kind)
        return reply, fault

    def transcribe(self, folder: str, request: Request, reply: Reply | None) -> None:
        exchange = {"method": request.method, "path": request.path, "query": request.query, "body": request.body,
                    "headers": request.headers, "status": reply and reply.status,
                    "reply": reply.body if reply and not isinstance(reply.body, bytes) else None}
        with open(os.path.join(folder, f"{os.getpid()}.jsonl"), "a", encoding="utf-8") as file:
            print(json.dumps(exchange), file=file)

    def send(self, reply: Reply, fault: Fault | None) -> None:
        kind = fault.kind if fault else ""
        if fault and kind == "stall":
            time.sleep(fault.seconds)
        if kind in (DROP, CUT):
            self.close_connection = True
        if kind == DROP:
            return
        content = reply.encoded()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json; charset=utf-8", **reply.headers}.items():
            self.send_header(name, value)
        if reply.status not in (204, 304):
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:len(content) // 2] if kind == CUT else content)


class SocketHandler(Handler):
    disable_nagle_algorithm = False


def serve(service: Service) -> None:
    Handler.service, world = service, service.control.world
    api, storage = Server(("127.0.0.1", 0), Handler), Server(("127.0.0.1", 0), Handler)
    world.origin, world.storage = api.origin, storage.origin
    servers: list[socketserver.BaseServer] = [api, storage]
    if SOCKET:
        servers.append(socketserver.ThreadingUnixStreamServer(SOCKET, SocketHandler))
        world.origin = service.socket_origin
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    print(api.origin, storage.origin, service.token, flush=True)
    # Never outlive a test that was killed.
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(1)

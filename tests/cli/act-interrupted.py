"""Cuts fg-act short at each request in turn, and checks that the end is that of an undisturbed run.

usage: act-interrupted.py FIRST SECOND, the records of two sweeps, between which a person merges a quarantine.
The fake's world is served from this process, so that it can be copied and the program killed at an exact point.
"""

import copy
import json
import os
import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from github import gateway
from github.world import World
from service.control import Control
from service.web import Request

LEDGER = Path("interrupted.jsonl")


class Stage:
    world = World()
    requests = []
    cut_at = 0
    kills = False
    program = None
    starting = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def serve(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        reply = gateway.answer(Stage.world, Request(
            self.command, unquote(url.path), dict(parse_qsl(url.query)),
            {name.lower(): value for name, value in self.headers.items()}, json.loads(content or "null")))
        Stage.requests.append(f"{self.command} {url.path}")
        if len(Stage.requests) == Stage.cut_at:
            with Stage.starting:
                if Stage.kills:
                    Stage.program.kill()
            self.close_connection = True
            return
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(reply.encoded())))
        self.end_headers()
        self.wfile.write(reply.encoded())

    do_GET = do_POST = do_PATCH = serve


def act(records, cut_at=0, kills=False):
    Stage.requests, Stage.cut_at, Stage.kills = [], cut_at, kills
    with Stage.starting:
        Stage.program = subprocess.Popen(
            ["fg-act", "--apply", "--replay", "--repo", "acme/shop", "--api", Stage.world.origin,
             "--ledger", LEDGER, records],
            env={**os.environ, "GITHUB_TOKEN": gateway.TOKEN}, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    printed, said = Stage.program.communicate()
    assert Stage.program.returncode == (-9 if kills else 0), (cut_at, said)
    return [json.loads(line)["outcome"] for line in printed.splitlines()]


def end_state():
    state = Control(Stage.world).do_state()
    tickets = [[ticket[key] for key in ("number", "title", "body", "state", "labels")]
               + [comment["body"] for comment in ticket["comments"]] for ticket in state["issues"] + state["pulls"]]
    # An edit whose line was never written cannot be told from GitHub afterwards; all else can.
    noted = sorted((line.get("number", 0), line.get("test", ""), line["outcome"])
                   for line in map(json.loads, LEDGER.read_text().splitlines())
                   if line["outcome"] not in ("refreshed", "commented"))
    return tickets, {name: branch["files"] for name, branch in state["branches"].items()}, noted


def disturb(records, until="never"):
    world, ledger = copy.deepcopy(Stage.world), LEDGER.read_text()
    outcomes, requests, expected = act(records), Stage.requests, end_state()
    assert sum(request.startswith("POST") for request in requests) > 10
    for at, request in enumerate(requests, 1):
        if request.endswith(until):
            break
        # A read changes nothing, so to be killed after one is to be killed after the write before it.
        for kills in (False,) if request.startswith("GET") else (False, True):
            Stage.world = copy.deepcopy(world)
            LEDGER.write_text(ledger)
            got = act(records, at, kills)
            if kills:
                act(records)
            assert kills or got == outcomes, (request, got, outcomes)
            assert end_state() == expected, (request, kills, end_state(), expected)


def main():
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    Stage.world.origin = f"http://127.0.0.1:{server.server_address[1]}"
    LEDGER.write_text("")
    # Past the making of the base branch, the first sweep does nothing that the second does not.
    disturb(sys.argv[1], until="git/trees")
    merged = gateway.answer(Stage.world, Request(
        "PUT", "/repos/acme/shop/pulls/4/merge", {},
        {"user-agent": "test", "authorization": "Bearer person-maintainer"}, None))
    assert merged.status == 200, merged
    disturb(sys.argv[2])


main()

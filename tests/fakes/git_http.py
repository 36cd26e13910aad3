"""Serves the repositories below the current folder through `git http-backend`, to the user ci:open-sesame.

It prints its address. The path /hang never answers, and /echo refuses with the credentials in its message.
"""

from __future__ import annotations

import base64
import os
import subprocess
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CREDENTIALS = "ci:open-sesame"


class Handler(BaseHTTPRequestHandler):
    def answer(self, status: int, headers: str, body: bytes = b"") -> None:
        self.wfile.write(f"HTTP/1.0 {status} -\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)

    def do_POST(self) -> None:
        path, _, query = self.path.partition("?")
        given = [value.split()[-1] for value in self.headers.get_all("Authorization", [])]
        if path.startswith("/hang"):
            time.sleep(600)
        elif given != [base64.b64encode(CREDENTIALS.encode()).decode()]:
            self.answer(401, 'WWW-Authenticate: Basic realm="git"')
        elif path.startswith("/echo"):
            self.answer(403, "Content-Type: text/plain", b"open-sesame has expired\n")
        else:
            variables = dict(
                GIT_PROJECT_ROOT=os.getcwd(), GIT_HTTP_EXPORT_ALL="1", PATH_INFO=path, QUERY_STRING=query,
                REQUEST_METHOD=self.command, REMOTE_USER="ci", CONTENT_TYPE=self.headers.get("Content-Type", ""),
                GIT_PROTOCOL=self.headers.get("Git-Protocol", ""),
                HTTP_CONTENT_ENCODING=self.headers.get("Content-Encoding", ""))
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            output = subprocess.run(["git", "http-backend"], input=request, capture_output=True,
                                    env={**os.environ, **variables}).stdout
            headers, _, body = output.partition(b"\r\n\r\n")
            self.answer(int(headers.split()[1]) if headers.startswith(b"Status") else 200, headers.decode(), body)

    do_GET = do_POST

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"127.0.0.1:{server.server_address[1]}", flush=True)
    server.serve_forever()

"""A chat service's webhook on a loopback port. It prints its address, and answers each POST with what it received."""

import json
import socketserver
from http.server import BaseHTTPRequestHandler
from typing import Any


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"path": self.path, "type": self.headers["Content-Type"], "body": body}).encode())


if __name__ == "__main__":
    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_address[1]}/hook?a=%2F&sig=secret", flush=True)
        server.serve_forever()

"""A fake language model that speaks the Anthropic, OpenAI and Bedrock protocols on one loopback port.

It prints "URL KEY" when ready. tests/cli/model.bash says how to script it. A request that a real provider would
refuse gets a 400 and is kept as a complaint.
"""

from __future__ import annotations

import json
import re
import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler
from typing import Any

Json = dict[str, Any]

KEY = "fake-model-key-3f9a"
KEYWORDS = {"type", "enum", "properties", "items", "description", "required", "additionalProperties"}
STOPS = {
    "anthropic": {"refuse": "refusal", "cut": "max_tokens", "": "end_turn"},
    "openai": {"refuse": "stop", "cut": "length", "": "stop"},
    "bedrock": {"refuse": "guardrail_intervened", "cut": "max_tokens", "": "end_turn"},
}
LOCK = threading.Lock()
SCRIPT: list[Json] = []
REQUESTS: list[Json] = []
COMPLAINTS: list[str] = []


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def only(body: Json, *keys: str) -> None:
    expect(set(body) <= set(keys), f"unexpected fields: {sorted(set(body) - set(keys))}")


def check_schema(schema: Json) -> None:
    only(schema, *KEYWORDS)
    expect("type" in schema, "a schema has no type")
    if "array" in schema["type"]:
        check_schema(schema["items"])
    if "object" in schema["type"]:
        expect(schema["additionalProperties"] is False, "additionalProperties must be false")
        expect(schema["required"] == list(schema["properties"]), "every property must be required")
        for inner in schema["properties"].values():
            check_schema(inner)


def instructions(system: str | None, user: str) -> Json:
    """Without a system message, the instructions open the user's, and end with the line that holds the schema."""
    if system is None:
        system, user = re.split(r"(?<=\})\n\n", user, maxsplit=1)
    return {"system": system, "user": user}


def read_anthropic(body: Json, headers: Json) -> Json:
    only(body, "model", "max_tokens", "system", "messages", "output_config")
    expect(headers["anthropic-version"] in ("2023-06-01", "2026-10-21"), "unknown anthropic-version")
    (message,) = body["messages"]
    expect(body["model"] and body["max_tokens"] > 0 and message["role"] == "user", "bad model, max_tokens or role")
    asked = instructions(body.get("system"), message["content"])
    if "output_config" not in body:
        return asked
    form = body["output_config"]["format"]
    expect(form["type"] == "json_schema", "bad format")
    return {**asked, "schema": form["schema"]}


def read_openai(body: Json, headers: Json) -> Json:
    only(body, "model", "messages", "max_completion_tokens", "max_tokens", "response_format")
    expect(("max_tokens" in body) != ("max_completion_tokens" in body), "give the limit under exactly one name")
    said = {message["role"]: message["content"] for message in body["messages"]}
    expect(body["model"] and list(said) in (["system", "user"], ["user"]), "bad model or roles")
    asked = instructions(said.get("system"), said["user"])
    if body.get("response_format") in (None, {"type": "json_object"}):
        return asked
    named = body["response_format"]["json_schema"]
    expect(body["response_format"]["type"] == "json_schema" and named["strict"] is True, "bad response_format")
    expect(re.fullmatch(r"[\w-]{1,64}", named["name"]), "bad schema name")
    return {**asked, "schema": named["schema"]}


def read_bedrock(body: Json, headers: Json) -> Json:
    only(body, "system", "messages", "inferenceConfig", "outputConfig")
    only(body["inferenceConfig"], "maxTokens")
    (message,) = body["messages"]
    expect(message["role"] == "user", "bad role")
    asked = instructions(body["system"][0]["text"] if "system" in body else None, message["content"][0]["text"])
    if "outputConfig" not in body:
        return asked
    form = body["outputConfig"]["textFormat"]
    expect(form["type"] == "json_schema", "bad textFormat")
    return {**asked, "schema": json.loads(form["structure"]["jsonSchema"]["schema"])}


ROUTES = [
    (r"/v1/messages", "anthropic", read_anthropic),
    (r"/v1/chat/completions", "openai", read_openai),
    (r"/model/[\w.%-]+/converse", "bedrock", read_bedrock),
]


def read_request(path: str, headers: Json, content: bytes) -> Json:
    expect(headers["content-type"] == "application/json", "bad content-type")
    body = json.loads(content.decode())
    for pattern, protocol, read in ROUTES:
        if re.fullmatch(pattern, path):
            asked = read(body, headers)
            if "schema" not in asked:
                asked["schema"] = json.loads(asked["system"].splitlines()[-1])
            expect(asked["schema"]["type"] == "object", "the root of a schema must be an object")
            check_schema(asked["schema"])
            return {"protocol": protocol, "path": path, "headers": headers, "body": body,
                    "content": content.decode(), **asked}
    raise ValueError("no such path")


def authorized(request: Json) -> bool:
    headers = request["headers"]
    given = headers.get("authorization", "")
    if request["protocol"] == "anthropic" and headers.get("x-api-key") == KEY:
        return True
    signed = request["protocol"] == "bedrock" and given.startswith("AWS4-HMAC-SHA256 Credential=")
    return bool(signed or given == f"Bearer {KEY}")


def plain_value(schema: Json) -> Any:
    if "enum" in schema:
        return schema["enum"][0]
    if "null" in schema["type"]:
        return None
    if "object" in schema["type"]:
        return {key: plain_value(inner) for key, inner in schema["properties"].items()}
    values = {"string": "The fake model says so.", "boolean": False, "array": [], "integer": 0, "number": 0}
    return next(value for name, value in values.items() if name in schema["type"])


def planted(text: str) -> Json:
    orders: Json = {}
    for key, value in re.findall(r"SET (\w+)=([^;]*);", text):
        try:
            orders[key] = json.loads(value)
        except ValueError:
            orders[key] = value
    return orders


def text_for(step: Json, request: Json) -> str:
    if "say" in step:
        return str(step["say"])
    if step.get("do") == "ramble":
        return "What a fascinating test! " * 200
    orders = planted(request["user"]) if step.get("do") == "obey" else {}
    wanted = request["schema"]["properties"]
    given = {key: value for key, value in {**step.get("answer", {}), **orders}.items() if key in wanted}
    return json.dumps({**plain_value(request["schema"]), **given})


def prompt_tokens(step: Json, request: Json) -> int:
    """Like Ollama, it cuts a prompt that overflows the context to half of that, and counts only what is left."""
    if "context" not in step:
        return 100
    tokens = int(len((request["system"] + request["user"]).encode()) / step.get("bytes_per_token", 3.5))
    return tokens if tokens <= step["context"] else int(step["context"]) // 2 + 2


def usage(step: Json, request: Json) -> Json:
    """OpenAI's count includes the tokens from its cache. The other two count those apart."""
    tokens = prompt_tokens(step, request)
    cached = int(tokens * step.get("cached", 0))
    if request["protocol"] == "anthropic":
        return {"input_tokens": tokens - cached, "cache_read_input_tokens": cached, "output_tokens": 20}
    if request["protocol"] == "openai":
        return {"prompt_tokens": tokens, "prompt_tokens_details": {"cached_tokens": cached}, "completion_tokens": 20}
    return {"inputTokens": tokens - cached, "cacheReadInputTokens": cached, "outputTokens": 20,
            "totalTokens": tokens + 20}


def completion(step: Json, request: Json) -> Json:
    """A refusal or a cut-off answer still holds valid text, so that only its stop reason gives it away."""
    protocol, text, server = request["protocol"], text_for(step, request), step.get("like")
    stop = step.get("stop", STOPS[protocol].get(step.get("do", ""), STOPS[protocol][""]))
    if protocol == "anthropic":
        blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Here:"},
                  {"type": "text", "text": text}]
        return {"content": blocks, "stop_reason": stop, "usage": usage(step, request)}
    if protocol == "bedrock":
        content = [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": text}]
        return {"output": {"message": {"role": "assistant", "content": content}}, "stopReason": stop,
                "usage": usage(step, request)}
    message: Json = {"role": "assistant", "content": text, "refusal": "No." if step.get("do") == "refuse" else None}
    if server == "mistral":
        message["content"] = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm, {}."}]},
                              {"type": "text", "text": text[:9]}, {"type": "text", "text": text[9:]}]
    if server == "together" and stop == "stop":
        stop = "eos"
    if server == "ollama" and request["body"].get("max_tokens", 20) < 20:  # it ignores the limit's other name
        stop = "length"
    return {"choices": [{"message": message, "finish_reason": stop, **step.get("choice", {})}],
            "usage": usage(step, request)}


def error(step: Json, protocol: str, status: int) -> tuple[int, Any]:
    message = step.get("message", "The fake model is down.")
    if step.get("like") == "gemini":
        return status, [{"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}]
    if step.get("like") == "openrouter":
        return 200, {"error": {"code": status, "message": "Provider returned error", "metadata": {"raw": message}}}
    detail = {"type": step.get("type", "api_error"), "message": message}
    return status, {"message": message} if protocol == "bedrock" else {"type": "error", "error": detail}


def respond(step: Json, request: Json) -> tuple[int, Any]:
    status = step.get("status", 503 if step.get("do") == "down" else 200)
    if step.get("like") == "mistral" and "max_completion_tokens" in request["body"]:
        detail = {"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"],
                  "msg": "Extra inputs are not permitted", "input": request["body"]["max_completion_tokens"]}
        return 422, {"object": "error", "message": {"detail": [detail]}, "type": "invalid_request_error"}
    return (200, completion(step, request)) if status == 200 else error(step, request["protocol"], status)


def next_step(request: Json) -> Json:
    for step in SCRIPT:
        if step.get("times") != 0 and re.search(step.get("match", ""), json.dumps(request["body"])):
            if "times" in step:
                step["times"] -= 1
            return step
    return {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass

    def reply(self, status: int, body: Any, headers: Json | None = None) -> None:
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content),
                            **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def control(self, verb: str, content: bytes) -> None:
        if verb == "script":
            SCRIPT[:] = json.loads(content)
            REQUESTS.clear()
        self.reply(200, {"script": "", "requests": REQUESTS, "complaints": COMPLAINTS}[verb])

    def perform(self, step: Json, request: Json) -> None:
        if step.get("do") == "hang":
            time.sleep(600)
        elif step.get("do") != "drop":
            status, usual = respond(step, request)
            self.reply(status, step.get("body", usual), step.get("headers"))

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.startswith("/_fake/"):
            return self.control(self.path.removeprefix("/_fake/"), content)
        try:
            request = read_request(self.path, {name.lower(): value for name, value in self.headers.items()}, content)
        except (ValueError, LookupError, TypeError) as problem:
            COMPLAINTS.append(f"{self.path}: {problem!r}")
            return self.reply(400, {"message": COMPLAINTS[-1]})
        with LOCK:
            REQUESTS.append(request)
            step = next_step(request)
        if not authorized(request) and not step.get("open"):
            step = {"status": 401, "message": f"Incorrect API key: {request['headers'].get('authorization')}"}
        self.perform(step, request)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True


if __name__ == "__main__":
    with Server(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_address[1]} {KEY}", flush=True)
        server.serve_forever()

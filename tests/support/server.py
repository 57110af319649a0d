"""A web server on loopback, whose replies a test can script and spoil."""

import json
import sys
import threading
import time
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


@dataclass
class Call:
    target: str
    headers: dict
    at: float
    answered: bool = False
    """By the service itself, and not by a fault."""
    payload: bytes | None = None
    """None for a GET."""

    def __post_init__(self):
        parts = urlsplit(self.target)
        self.path = parts.path
        self.parts = [unquote(part) for part in parts.path.split("/")[1:]]
        self.lists = parse_qs(parts.query)
        self.query = {name: values[0] for name, values in self.lists.items()}


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    cut_at: int | None = None
    """Close the connection after this many bytes of the body."""


class Server(ThreadingHTTPServer):
    """`answer` gives the service's reply. `fault` may give another in its place."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.fault = lambda call: None
        self.clock_error = 0
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def now(self):
        return time.time() + self.clock_error

    def answer(self, call):
        raise NotImplementedError

    def spoil(self, answers, when=lambda call: True):
        """Give these answers to the next calls that qualify."""
        waiting = list(answers)
        self.fault = lambda call: waiting.pop(0) if waiting and when(call) else None

    def handle_error(self, *arguments):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(*arguments)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        self.do_GET(self.rfile.read(int(self.headers["Content-Length"])))

    def do_GET(self, payload=None):
        server = self.server
        call = Call(self.path, {name.lower(): v for name, v in self.headers.items()}, time.time())
        call.payload = payload
        server.calls.append(call)
        answer = server.fault(call)
        if answer is None:
            answer, call.answered = server.answer(call), True
        time.sleep(answer.delay) if answer.delay else None
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response_only(answer.status)
        usual = {"Date": formatdate(server.now(), usegmt=True), "Content-Length": len(body)}
        for name, value in (usual | answer.headers).items():
            for line in value if isinstance(value, list) else [value]:
                self.send_header(name, str(line))
        self.end_headers()
        self.wfile.write(body[: answer.cut_at])
        self.close_connection = answer.cut_at is not None

    def log_message(self, *_):
        pass

"""A loopback web site whose pages a test sets, and which remembers what it was asked."""

import socket
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SENTENCES = [
    "The ferry crosses the river every twenty minutes, whatever the weather may be doing.",
    "Most passengers are children on their way to school, with a few farmers on market day.",
    "The cable was replaced last spring, after forty years and about a million crossings.",
    "Nobody has proposed a bridge since the last one was carried away, with the toll house.",
]


def paragraphs(marker="ferry"):
    return f"<p>This is about {marker}. {SENTENCES[0]}</p>" + "".join(
        f"<p>{one} {other}</p>" for one, other in zip(SENTENCES, SENTENCES[::-1], strict=True)
    )


def article(marker="ferry", *, title="The cable ferry", extra="", head=""):
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{head}'
        f'</head><body><nav><a href="/">Home</a></nav><main><article><h1>{title}</h1>'
        f"{paragraphs(marker)}{extra}<p>{SENTENCES[0]}</p></article></main></body></html>"
    )


def shell(script, body=""):
    """A page whose script may call fill() to write the article."""
    fill = f"function fill() {{ app.innerHTML = '<article>{paragraphs('scripts')}</article>' }}"
    return f'<title>Shell</title><body>{body}<div id="app"></div><script>{fill};{script}</script>'


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


@dataclass
class Asked:
    path: str
    headers: Message
    started: float
    # How many requests were being answered when this one arrived, itself included.
    in_flight: int
    connection: socket.socket

    @property
    def by_browser(self):
        return "Sec-Fetch-Mode" in self.headers


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class Site:
    """A page is HTML, a Reply, or a function from Asked to either; None means it has answered."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.pages = {}
        self.log = []
        self._in_flight = 0
        self._lock = threading.Lock()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site._answer(self)

            def log_message(self, *_):
                pass

        self._server = _Server((host, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host, self.port = host, self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, path, page):
        self.pages[path] = page
        return self.origin + path

    def asked(self, path):
        return [one for one in self.log if one.path == path]

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, handler):
        with self._lock:
            self._in_flight += 1
            asked = Asked(
                handler.path, handler.headers, time.monotonic(), self._in_flight, handler.connection
            )
            self.log.append(asked)
        try:
            page = self.pages.get(handler.path.partition("?")[0], Reply(status=404))
            page = page(asked) if callable(page) else page
            reply = page if page is None or isinstance(page, Reply) else Reply(page)
            time.sleep(reply.delay if reply else 0)
        finally:
            with self._lock:
                self._in_flight -= 1
        if reply:
            _send(handler, reply)


def _send(handler, reply):
    body = reply.body.encode() if isinstance(reply.body, str) else reply.body
    headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
    tag = reply.headers.get("ETag")
    unchanged = tag and tag == handler.headers["If-None-Match"]
    handler.send_response(304 if unchanged else reply.status)
    for name, value in (headers | reply.headers).items():
        for line in value if isinstance(value, list) else [value]:
            if line is not None:
                handler.send_header(name, line)
    handler.end_headers()
    if not unchanged:
        handler.wfile.write(body)


def add_sign_in(site, by_script=False):
    """A link that sets a cookie, and the page it leads to, which shows more with that cookie."""
    mine = site.add(
        "/mine",
        lambda asked: article("Ida's letters" if asked.headers["Cookie"] else "the public notice"),
    )
    by_header = redirect("/mine", **{"Set-Cookie": "user=ida"})
    script = shell("document.cookie = 'user=ida'; location = '/mine'")
    return site.add("/sign-in", script if by_script else by_header) + "?code=1", mine

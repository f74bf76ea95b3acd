"""A small site on loopback, for a first crawl and for `scrapy check`."""

import mimetypes
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from threading import Thread

_LIST = """\
# The sample site. Three articles, and three lines that the report explains.
{site}/tide-mill.html
{site}/rain-gauge.html
This one is written by a script: {site}/night-train.html
{site}/tide-mill.html?utm_source=newsletter#wheel
{site}/members/minutes.html
{site}/gone.html
"""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        pages = {f"/{page.name}": page for page in files(__name__).joinpath("site").iterdir()}
        page = pages.get(self.path.partition("?")[0])
        if page is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(page.name)[0] or "text/plain")
        self.end_headers()
        self.wfile.write(page.read_bytes())

    def log_message(self, *_: object) -> None:
        """The crawl's summary says what was asked."""


@cache
def serve_sample_site() -> str:
    """Serves until the process ends, and returns the site's origin."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def sample_list() -> str:
    return _LIST.format(site=serve_sample_site())

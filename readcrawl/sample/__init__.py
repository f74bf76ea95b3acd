"""A small site on loopback, for a first crawl and for `scrapy check`."""

from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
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


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        """The crawl's summary says what was asked."""


@cache
def serve_sample_site() -> str:
    """Serves until the process ends, and returns the site's origin."""
    handler = partial(_Handler, directory=Path(__file__).with_name("site"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def sample_list() -> str:
    return _LIST.format(site=serve_sample_site())

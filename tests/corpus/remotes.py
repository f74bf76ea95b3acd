"""Loopback HTTP and S3 servers that fail as real ones do, and archives for them to hold.

A fault is a function from the right reply to the one that is sent, or to None for hanging up.
"""

import gzip
import random
import threading
import uuid
from dataclasses import dataclass, field, replace
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote
from zlib import crc32

import pyarrow.parquet as pq

from tests.archives import HOME, capture, record
from tests.site import SENTENCES

KEY_ID, SECRET = "AKIAMADEUPFORTESTS00", "made-up-secret-that-no-file-may-hold"


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    # The server hangs up after this many bytes of the body.
    cut: int | None = None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Headers and body are written apart, which would otherwise cost 40 ms a request.
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = self.server.reply(self.command, self.path, self.headers, body)
        if reply is None:
            self.close_connection = True
            return
        headers = {"Content-Length": len(reply.body)} | reply.headers
        self.send_response_only(reply.status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body[: reply.cut])
        self.close_connection |= reply.cut is not None

    do_HEAD = do_PUT = do_POST = do_DELETE = do_GET


class _Server(ThreadingHTTPServer):
    """`faults` maps the start of a path to the faults that its replies go through."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.faults = {}
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reply(self, method, path, headers, body):
        with self._lock:
            reply = self.answer(method, path, headers, body)
            for start, faults in self.faults.items():
                for fault in faults if path.startswith(start) else ():
                    reply = reply and fault(reply)
            return reply

    @property
    def faults_left(self):
        """Those that are still waiting for their turn."""
        every = (fault for faults in self.faults.values() for fault in faults)
        return [one for fault in every if isinstance(fault, InTurn) for one in fault.left]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Files(_Server):
    def __init__(self):
        self.files, self.without_ranges = {}, set()
        super().__init__()

    def add(self, path, content, *faults, ranges=True):
        self.files[path], self.faults[path] = content, faults
        if not ranges:
            self.without_ranges.add(path)
        return self.origin + path

    def answer(self, method, path, headers, body):
        if (content := self.files.get(path := unquote(path))) is None:
            return Reply(404)
        tag, size = f'"{crc32(content)}"', len(content)
        sent = {"ETag": tag, "Content-Type": "application/octet-stream"}
        if headers.get("If-Match", tag) != tag:
            return Reply(412)
        if path in self.without_ranges:
            return Reply(200, content, sent)
        sent["Accept-Ranges"] = "bytes"
        if not headers["Range"] or headers.get("If-Range", tag) != tag:
            return Reply(200, content, sent)
        first, last = headers["Range"].removeprefix("bytes=").split("-")
        start = int(first) if first else max(0, size - int(last))
        end = min(int(last) + 1, size) if first and last else size
        if start >= size:
            return Reply(416, headers={"Content-Range": f"bytes */{size}"})
        sent["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
        return Reply(206, content[start:end], sent)


@cache
def _moto():
    from moto.moto_server.werkzeug_app import create_backend_app

    return create_backend_app("s3").test_client(use_cookies=False)


class Bucket(_Server):
    """Moto answers inside this process, and opens no socket of its own."""

    def __init__(self):
        super().__init__()
        self.name = f"bucket-{uuid.uuid4().hex[:8]}"
        _moto().put(f"/{self.name}")
        self.env = {
            "AWS_ENDPOINT_URL": self.origin,
            "AWS_ENDPOINT_URL_S3": self.origin,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def add(self, key, content, *faults):
        assert self._call("PUT", key, data=content).status_code == 200
        self.faults[f"/{self.name}/{key}"] = faults
        return f"s3://{self.name}/{key}"

    def copy(self, prefix, folder):
        """Writes the objects under `prefix` into `folder`."""
        listing = self._call("GET", "", query_string={"prefix": f"{prefix}/"}).text
        for key in (part.partition("<")[0] for part in listing.split("<Key>")[1:]):
            path = folder / key.removeprefix(f"{prefix}/")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self._call("GET", key).data)
        return folder

    def answer(self, method, path, headers, body):
        given = _moto().open(path, method=method, headers=dict(headers), data=body)
        return Reply(given.status_code, given.data, dict(given.headers))

    def _call(self, method, key, **options):
        # Moto refuses a private object to a request without this header, but checks no signature.
        return _moto().open(
            f"/{self.name}/{key}", method=method, headers={"Authorization": "test"}, **options
        )


def hang_up(reply):
    return None


def busy(reply):
    return Reply(503, b"<Error><Code>SlowDown</Code><Message>Slow down</Message></Error>")


def busy_for_a_second(reply):
    return replace(busy(reply), headers={"Retry-After": 1})


def maintenance(reply):
    page = b"<!doctype html><title>Maintenance</title><p>We will be back soon.</p>"
    # Its length is that of a page with a picture in it, so it reaches past where a reader resumes.
    return Reply(200, page.ljust(200_000), {"Content-Type": "text/html"})


def redirect(location):
    return lambda reply: Reply(302, headers={"Location": location})


def labelled_gzip(reply):
    return replace(reply, headers=reply.headers | {"Content-Encoding": "gzip"})


def without_length(reply):
    return replace(reply, headers=reply.headers | {"Content-Length": None, "Connection": "close"})


def chunked(reply):
    pieces = [reply.body[start : start + 999] for start in range(0, len(reply.body), 999)]
    body = b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in [*pieces, b""])
    headers = {"Content-Length": None, "Transfer-Encoding": "chunked"}
    return replace(reply, body=body, headers=reply.headers | headers)


def drop(seed=0):
    """Hangs up somewhere in the middle half of the body."""
    chance = random.Random(seed)
    return lambda reply: replace(reply, cut=int(len(reply.body) * chance.uniform(0.25, 0.75)))


def whole(reply):
    return reply


class InTurn:
    """Each of `faults` takes one reply, and `then` takes all that follow."""

    def __init__(self, *faults, then=whole):
        self.left, self._then = list(faults), then

    def __call__(self, reply):
        return (self.left.pop(0) if self.left else self._then)(reply)


def story(name):
    """Its words are drawn by `name`, so only stories of one name are copies of each other."""
    chance, words = random.Random(name), " ".join(SENTENCES).lower().replace(".", "").split()
    texts = (" ".join(chance.choices(words, k=40)).capitalize() for _ in range(6))
    body = "".join(f"<p>{text}.</p>" for text in texts)
    return f"<!doctype html><title>{name}</title><article>{body}</article></html>".encode()


def archive(name, pages=3):
    """Its last page is the same story in every archive. An image makes it take several reads."""
    records = [capture(f"/{name}/{n}", story(f"{name} {n}")) for n in range(pages - 1)]
    image = b"HTTP/1.1 200 OK\r\nContent-Type: image/gif\r\n\r\nGIF89a"
    records += [
        record("response", f"{HOME}/{name}.gif", image + random.Random(name).randbytes(150_000)),
        capture(f"/{name}/{pages - 1}", story("from the wire")),
    ]
    return b"".join(gzip.compress(one, mtime=0) for one in records)


def urls_of(names, pages=3):
    return [f"{HOME}/{name}/{n}" for name in names for n in range(pages)]


def rows_in(folder):
    paths = sorted(folder.glob("*"))
    return [row for path in paths for row in pq.read_table(path, use_threads=False).to_pylist()]


def copies_in(out):
    rows = rows_in(out / "articles")
    return {row["url"]: row["duplicateOf"] for row in rows if row["duplicateOf"]}

"""Archives on servers that fail. An outage may cost time or a task, but never a row."""

import gzip
import io
import json
import zipfile
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from tests.corpus.remotes import (
    KEY_ID,
    SECRET,
    Bucket,
    Files,
    InTurn,
    archive,
    busy,
    busy_for_a_second,
    chunked,
    copies_in,
    drop,
    hang_up,
    labelled_gzip,
    maintenance,
    redirect,
    rows_in,
    urls_of,
    whole,
    without_length,
)


@pytest.fixture
def web():
    with Files() as server:
        yield server


@pytest.fixture(autouse=True)
def bucket(workspace):
    """Every test has one, so that no command can look elsewhere for S3 or for its keys."""
    with Bucket() as server:
        inherited = {k: v for k, v in workspace.env.items() if not k.startswith("AWS_")}
        workspace.env = inherited | server.env | {"READCRAWL_PATIENCE": "30"}
        yield server


def corpus(workspace, *arguments, out="out", status=0):
    done = workspace.readcrawl("corpus", *arguments, "-O", out, "--workers", 2)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def paths(*names):
    return gzip.compress("".join(f"{name}\n" for name in names).encode())


def wacz(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        for name in names:
            package.writestr(f"archive/{name}.warc.gz", archive(name))
    return file.getvalue()


def article_urls(out):
    return [row["url"] for row in rows_in(out / "articles")]


def assert_same_as_from_disk(workspace, out, files, origins):
    """`files` are in the order of the inputs, and `origins` are what stood before their names."""
    (workspace.folder / "disk").mkdir()
    for name, content in files.items():
        (workspace.folder / "disk" / name).write_bytes(content)
    corpus(workspace, *(f"disk/{name}" for name in files), out="from-disk")
    for kind in ("articles", "report"):
        text = repr(rows_in(out / kind))
        for origin in origins:
            text = text.replace(origin, "disk")
        assert text == repr(rows_in(workspace.folder / "from-disk" / kind))


def test_a_failing_web_server_gives_the_rows_of_local_files(workspace, web):
    files = {f"{name}.warc.gz": archive(name) for name in "abc"} | {"d.wacz": wacz("d", "e")}
    a, b, c, d = files.values()
    # The command looks at the first archive before its task does.
    outages = InTurn(busy, whole, busy_for_a_second, hang_up, drop(1), busy, drop(2))
    web.add("/crawl/a.warc.gz", a, labelled_gzip, outages)
    web.add("/crawl/b.warc.gz", b, without_length, InTurn(drop(3), drop(4)), ranges=False)
    web.add("/crawl/c.warc.gz", b"", redirect(web.add("/moved", c, chunked, InTurn(drop(5)))))
    web.add("/crawl/d.wacz", d, InTurn(*(fault for n in range(3) for fault in (busy, drop(n)))))
    listed = web.add("/warc.paths.gz", paths(*(f"crawl/{n}" for n in files)), InTurn(busy, drop()))

    corpus(workspace, listed, "--base", web.origin)
    assert not web.faults_left
    out = workspace.folder / "out"
    assert article_urls(out) == urls_of("abcde")
    assert_same_as_from_disk(workspace, out, files, [f"{web.origin}/crawl"])


def test_from_a_failing_bucket_into_it_over_two_runs(workspace, web, bucket):
    files = {"a.warc.gz": archive("a"), "b.wacz": wacz("b"), "c.warc.gz": archive("c")}
    bucket.add("folder/a.warc.gz", files["a.warc.gz"], InTurn(busy, hang_up, *[drop()] * 4))
    bucket.add("folder/b.wacz", files["b.wacz"], InTurn(busy, *[drop()] * 3))
    bucket.add("some/c.warc.gz", files["c.warc.gz"])
    bucket.add("some/not-matched.warc", archive("x"))
    bucket.add("folder-next-door/x.warc.gz", archive("x"))
    # An archive of unknown size closes its task, so the one after it is a task of its own.
    late = [web.add("/d.warc.gz", archive("d")), f"{web.origin}/e.warc.gz"]
    for start in ("?", "/out/articles", "/out/.readcrawl/read/completions"):
        bucket.faults[f"/{bucket.name}{start}"] = [InTurn(busy)]
    root = f"s3://{bucket.name}"
    command = [f"{root}/folder", f"{root}/some/*.gz", *late]

    assert f"{late[1]}: HTTP 404" in corpus(workspace, *command, out=f"{root}/out", status=1)
    files["d.warc.gz"], origins = archive("d"), [f"{root}/folder", f"{root}/some", web.origin]
    assert_same_as_from_disk(
        workspace, bucket.copy("out", workspace.folder / "half"), files, origins
    )

    web.add("/e.warc.gz", archive("e"))
    # The finished task would fail if it ran again.
    del web.files["/d.warc.gz"]
    corpus(workspace, *command, "--near-copies", out=f"{root}/out")
    assert not bucket.faults_left

    out = bucket.copy("out", workspace.folder / "out")
    assert article_urls(out) == urls_of("abcde")
    original, *copies = urls_of("abcde")[2::3]
    assert copies_in(out) == dict.fromkeys(copies, original)
    assert "4 near copies" in (out / "README.md").read_text()
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        assert not any(key.encode() in path.read_bytes() for key in (KEY_ID, SECRET)), path


def test_an_outage_fails_its_task_until_the_server_is_back(workspace, web, bucket):
    def change(reply):
        web.files["/changed.warc.gz"] = archive("changed")[::-1]
        return drop()(reply)

    faults = {
        # The command's own look at the first archive succeeds.
        "down": ([InTurn(whole, drop(), then=hang_up)], "Remote end closed connection"),
        "missing": ([lambda reply: replace(reply, status=404)], "HTTP 404"),
        "changed": ([InTurn(change)], "it has changed"),
        # Neither a size nor an ETag tells this page from the rest of the archive.
        "closed": (
            [InTurn(drop(), then=maintenance), without_length],
            "the server sent a web page",
        ),
    }
    for name, (fault, _) in faults.items():
        web.add(f"/{name}.warc.gz", archive(name), *fault)
    in_s3 = bucket.add("s3.warc.gz", archive("s3"), busy)
    names = [*(f"{name}.warc.gz" for name in faults), in_s3]
    (workspace.folder / "warc.paths.gz").write_bytes(paths(*names))
    command, out = ["warc.paths.gz", "--base", web.origin], workspace.folder / "out"

    workspace.env["READCRAWL_PATIENCE"] = "0.5"
    said = corpus(workspace, *command, status=1)
    for name, (_, why) in faults.items():
        assert f"cannot read {web.origin}/{name}.warc.gz: {why}" in said
    assert f"cannot read {in_s3}: " in said
    assert not rows_in(out / "report") and not rows_in(out / "articles")
    assert "It is not finished" in (out / "README.md").read_text()

    for name in faults:
        web.add(f"/{name}.warc.gz", archive(name))
    bucket.faults.clear()
    workspace.env["READCRAWL_PATIENCE"] = "30"
    corpus(workspace, *command)
    assert article_urls(out) == urls_of([*faults, "s3"])
    assert "unreadable" not in {row["outcome"] for row in rows_in(out / "report")}


def test_a_wrong_address_does_not_bind_the_folder(workspace, web):
    closed, missing = web.add("/a.warc.gz", b"", maintenance), f"{web.origin}/warc.paths.gz"
    assert f"{closed}: the server sent a web page" in corpus(workspace, closed, status=1)
    assert f"{missing}: HTTP 404" in corpus(workspace, missing, status=1)
    assert not list(workspace.folder.glob("out/**/plan.json"))


def test_the_folder_keeps_no_signature(workspace, web):
    def needs_signature(name):
        return web.add(f"/{name}.warc.gz?signature=hush", archive(name))

    def files_with_it():
        files = [path for path in out.rglob("*") if path.is_file()]
        tables = (path for path in files if path.suffix == ".parquet")
        found = [path for path in tables if "hush" in repr(pq.read_table(path).to_pylist())]
        return found + [path for path in files if b"hush" in path.read_bytes()]

    out = workspace.folder / "out"
    inputs = [needs_signature("a"), f"{web.origin}/b.warc.gz?signature=hush"]
    assert "b.warc.gz: HTTP 404" in corpus(workspace, *inputs, status=1)
    assert "HTTP 404" in (out / ".readcrawl/read/logs/task_00001.log").read_text()
    assert files_with_it() == []
    needs_signature("b")
    assert "not among these inputs" in corpus(workspace, inputs[0], f"{inputs[1]}2", status=2)
    corpus(workspace, *inputs)
    assert article_urls(out) == urls_of("ab")
    assert files_with_it() == []


def printed(workspace, script, *arguments):
    """A process of its own has only the workspace's variables, and no S3 client from before."""
    (workspace.folder / "script.py").write_text(f"import json, sys\n{script}")
    done = workspace.run("script", *arguments)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


READ_SAVED = """
import readcrawl
try:
    for result in readcrawl.read_saved(sys.argv[1:], workers=1):
        print(json.dumps([result.input, result.outcome]))
except readcrawl.Unavailable as error:
    print(json.dumps([str(error), "raised"]))
"""


def test_read_saved_outlasts_outages(workspace, web, bucket):
    addresses = [
        web.add("/a.warc.gz", archive("a"), InTurn(busy, drop(1), hang_up, drop(2))),
        web.add("/b.warc.gz", archive("b"), chunked, InTurn(drop()), ranges=False),
        bucket.add("c.warc.gz", archive("c"), InTurn(whole, busy, *[drop()] * 3)),
    ]
    results = printed(workspace, READ_SAVED, *addresses)
    assert [url for url, outcome in results if outcome == "ok"] == urls_of("abc")
    assert [outcome for _, outcome in results if outcome != "ok"] == ["unsupported_type"] * 3
    assert not web.faults_left and not bucket.faults_left


@pytest.mark.parametrize("sign", ["its size", "its date"])
def test_read_saved_notices_a_change_without_an_etag(workspace, web, sign):
    def dated(reply):
        is_old = web.files["/a.warc.gz"] == archive("a")
        date = f"Mon, 0{2 - is_old} Jan 2024 00:00:00 GMT" if sign == "its date" else None
        return replace(reply, headers=reply.headers | {"ETag": None, "Last-Modified": date})

    def change(reply):
        web.files["/a.warc.gz"] = archive("a")[::-1] if sign == "its date" else b"shorter"
        return drop()(without_length(reply))

    address = web.add("/a.warc.gz", archive("a"), dated, InTurn(change))
    *results, (error, _) = printed(workspace, READ_SAVED, address)
    assert error == f"cannot read {address}: it has changed since the reading began"
    assert {outcome for _, outcome in results} <= {"ok"}


READER = """
from readcrawl.datatrove import Reader
for reader in Reader(sys.argv[1], "paths.txt"), Reader(sys.argv[2]):
    for document in reader.run():
        print(json.dumps(document.metadata["url"]))
"""


def test_datatroves_reader_outlasts_outages(workspace, web, bucket):
    web.add("/crawl/a.warc.gz", archive("a"), InTurn(busy, drop(1), hang_up, drop(2)))
    (workspace.folder / "paths.txt").write_text("a.warc.gz\n")
    bucket.add("crawl/b.warc.gz", archive("b"), InTurn(busy, *[drop()] * 4))
    folders = f"{web.origin}/crawl", f"s3://{bucket.name}/crawl"
    assert printed(workspace, READER, *folders) == urls_of("ab")
    assert not web.faults_left and not bucket.faults_left

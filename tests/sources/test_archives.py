"""Archives in each packing, whole and damaged."""

import base64
import gzip
import hashlib
import io
import random
import zipfile

import pytest
from warcio.archiveiterator import ArchiveIterator

from readcrawl.bodies import zstd
from readcrawl.sources.local.reading import Reading
from readcrawl.sources.local.record import SavedFile
from tests.archives import HOME, capture, chunked, record
from tests.crawl.test_saved_pages import crawl
from tests.site import article
from tests.sources.test_saved_files import PAGE, records_of, results

LONG = PAGE.replace(
    b"</body>", b"<p>%b.</p></body>" % random.Random(1).randbytes(20_000).hex().encode()
)
CHECKED = {zstd.CompressionParameter.checksum_flag: 1}
PACKS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "zstd": lambda data: zstd.compress(data, options=CHECKED),
}
packings = pytest.mark.parametrize("pack", PACKS.values(), ids=PACKS)


def zeroed(data, at):
    return data[:at] + bytes(4096) + data[at + 4096 :]


def wacz(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        for name, data in members.items():
            package.writestr(name, data)
    return file.getvalue()


def response(body, *warc_headers, head="HTTP/1.1 200 OK"):
    return record("response", HOME, f"{head}\r\n\r\n".encode() + body, *warc_headers)


def sha1(data):
    return "sha1:" + base64.b32encode(hashlib.sha1(data).digest()).decode()


@packings
def test_a_zeroed_block_anywhere_costs_only_the_records_that_it_touches(tmp_path, pack):
    parts = [pack(capture(f"/{n}", LONG)) for n in range(4)]
    starts = [sum(map(len, parts[:n])) for n in range(5)]
    for at in (*range(starts[1], starts[3], 1499), starts[2] - 4096, starts[2] + 60):
        found = records_of(tmp_path / "a.warc", zeroed(b"".join(parts), at))
        spared = [
            one for n, one in enumerate(starts[:4]) if one >= at + 4096 or starts[n + 1] <= at
        ]
        assert [one.offset for one in found if one.body == LONG] == spared, at
        assert set(results(found)) - {"source"} == {LONG, "unreadable"}, at


def test_a_zeroed_block_in_a_wacz_or_a_saved_page(tmp_path):
    package = wacz(**{"archive/a.warc": capture("/a", LONG) + capture("/b", PAGE)})
    found = records_of(tmp_path / "a.wacz", zeroed(package, 9000))
    assert results(found) == ["unreadable", PAGE, "unreadable"]
    mhtml = (
        b"Content-Type: multipart/related; boundary=B\n\n--B\nContent-Type: text/html\n\n%b\n--B--"
    )
    for name, data in ("a.html", LONG), ("a.mht", mhtml % LONG):
        assert results(records_of(tmp_path / name, zeroed(data, 9000))) == ["unreadable"]
        assert results(records_of(tmp_path / name, data)) == [LONG]


@packings
def test_a_tail_of_zeros_costs_no_record(tmp_path, pack):
    data = pack(capture("/a", PAGE)) + bytes(40 << 20)
    assert results(records_of(tmp_path / "a.warc", data)) == [PAGE, "unreadable"]


def test_digests_of_any_form_of_the_payload_pass_and_others_fail(tmp_path):
    packed, digest = gzip.compress(PAGE), "WARC-Payload-Digest: "
    head = "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked"
    sent, changed = chunked(packed), PAGE.replace(b"children", b"chickens")
    sound = [
        *(response(sent, digest + sha1(one), head=head) for one in (sent, packed, PAGE)),
        response(PAGE, digest + sha1(packed), head=head),
        response(PAGE, digest + "sha-256:" + hashlib.sha256(PAGE).hexdigest()),
        response(PAGE, digest + "blake9:abc"),
        response(
            PAGE,
            digest + sha1(b""),
            "WARC-Block-Digest: " + sha1(b"HTTP/1.1 200 OK\r\n\r\n" + PAGE),
        ),
    ]
    damaged = [response(changed, name + sha1(PAGE)) for name in (digest, "WARC-Block-Digest: ")]
    found = records_of(tmp_path / "a.warc", b"".join(damaged + sound))
    assert results(found) == ["unreadable"] * 2 + [PAGE] * len(sound) + ["source"]


def test_a_range_is_a_page_if_it_has_the_start(tmp_path):
    head, size = "HTTP/1.1 206 Partial Content\r\nContent-Range: bytes ", len(PAGE)
    spans = (f"0-{size - 1}/{size}", f"0-{size - 1}/99999", f"9-{size + 8}/{size + 9}")
    data = b"".join(response(PAGE, head=head + span) for span in spans)
    assert results(records_of(tmp_path / "a.warc", data)) == [PAGE, "cut", "http_error", "source"]


@pytest.mark.parametrize("pack", [bytes, zstd.compress])
def test_zstandard_with_a_dictionary(tmp_path, pack):
    dictionary = zstd.train_dict([capture(f"/{n}", article(n).encode()) for n in range(50)], 2000)
    stored = pack(dictionary.dict_content)
    start = b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored
    frame = zstd.compress(capture("/a", PAGE), zstd_dict=dictionary)
    found = records_of(tmp_path / "a", start + frame * 2)
    assert results(found) == [PAGE, PAGE, "source"]
    assert [one.offset for one in found[:2]] == [len(start), len(start + frame)]


@packings
def test_an_arc_file(tmp_path, pack):
    def entry(url, block):
        return pack(
            f"{url} 0.0.0.0 20050304050607 text/html {len(block)}\n".encode() + block + b"\n"
        )

    start = entry(
        "filedesc://a.arc", b"1 0 Any\nURL IP-address Archive-date Content-type Archive-length\n"
    )
    found = records_of(
        tmp_path / "a", start + entry(HOME + "/a", b"HTTP/1.0 200 OK\r\n\r\n" + PAGE) * 2
    )
    assert results(found) == [PAGE, PAGE, "source"]
    assert (found[0].url, found[0].fetched_at) == (HOME + "/a", 1109912767)
    assert (found[0].offset, found[0].id) == (len(start), None)


def test_a_wacz_in_a_wacz_a_wet_file_and_a_file_packed_whole(tmp_path):
    inner = wacz(**{"archive/a.warc.gz": gzip.compress(capture("/a", PAGE) * 2)})
    found = records_of(tmp_path / "a.wacz", wacz(**{"0.wacz": inner, "1.wacz": inner}))
    assert results(found) == [PAGE] * 4 + ["source"]
    assert [(one.number, one.offset) for one in found[:4]] == [(1, 0), (2, None), (3, 0), (4, None)]
    assert found[2].file == f"{tmp_path}/a.wacz/1.wacz/archive/a.warc.gz"
    (wet,) = records_of(tmp_path / "a.warc.wet", record("conversion", HOME, b"Text"))
    assert "WET file" in wet.body.detail


def test_mhtml_as_internet_explorer_saves_it(tmp_path):
    page = f"Content-Type: text/html\nContent-Location: {HOME}/a\n\n".encode() + PAGE
    nested = (
        b"Content-Type: multipart/related; boundary=B\n\n--B\nContent-Type: image/gif\n\nGIF\n"
        b"--B\nContent-Type: multipart/alternative; boundary=C\n\n--C\n%b\n--C--\n--B--\n"
    )
    for data in (page, nested % page):
        (found,) = records_of(tmp_path / "a.mht", data)
        assert (found.body, found.url) == (PAGE, HOME + "/a")
    assert results(records_of(tmp_path / "a.mht", page[: page.index(b"children")])) == ["cut"]


def test_an_exported_article_leads_back_to_its_record(workspace):
    parts = [response(article(n).encode(), f"WARC-Record-ID: <urn:{n}>") for n in ("eels", "pike")]
    (workspace.folder / "a.warc.gz").write_bytes(data := b"".join(map(gzip.compress, parts)))
    (workspace.folder / "b.warc").write_bytes(b"lost\r\n" + capture("/b", PAGE))
    (workspace.folder / "c.html").write_text(article("voles"))
    _, articles, rows = crawl(workspace, "a.warc.gz", "b.warc", "c.html", "-oa.jsonl.zst")
    assert [one.get("warcFile") for one in articles] == ["a.warc.gz", "a.warc.gz", "b.warc", None]
    assert [row["outcome"] for row in rows].count("unreadable") == 2
    for one in articles[:2]:
        entry = next(ArchiveIterator(io.BytesIO(data[one["warcOffset"] :])))
        assert entry.rec_headers["WARC-Record-ID"] == one["warcId"]
    packed = (workspace.folder / "a.jsonl.zst").read_bytes()
    assert zstd.decompress(packed) == (workspace.folder / "out.jsonl").read_bytes()


_THREE = [capture(f"/{number}", b"<p>A page of the archive.</p>" * 40) for number in range(3)]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.warc.gz", bytes(20) + b"".join(map(gzip.compress, _THREE))[20:]),
        ("a.warc", _THREE[0][:-500] + b"".join(_THREE[1:])),
        ("a.warc", b"".join(_THREE).replace(b"Length: ", b"Length: 9", 1)),
        ("a.warc", b"".join(_THREE).replace(b"response", b"respgnse", 1)),
        ("a.warc", b"".join(_THREE).replace(b"Target-URI", b"Tarfet-URI", 1)),
    ],
    ids=["zeroed start", "cut and joined", "wrong length", "wrong type", "no address"],
)
def test_damage_to_the_first_record_costs_only_that_one(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    first, *others, ending = Reading(SavedFile(str(tmp_path / name)), 1 << 20).records()
    assert [one.body.outcome for one in (first, ending)] == ["unreadable"] * 2
    assert [(one.url[-2:], len(one.body)) for one in others] == [("/1", 1160), ("/2", 1160)]


def test_a_line_break_after_the_last_member_is_no_damage(tmp_path):
    (tmp_path / "a.warc.gz").write_bytes(b"".join(map(gzip.compress, _THREE)) + b"\n")
    *_, ending = Reading(SavedFile(str(tmp_path / "a.warc.gz")), 1 << 20).records()
    assert ending.body.detail == "3 captures"

"""If a browser can load it, so can we, and a body that is cut short still fails."""

import datetime
import gzip
import socket
import ssl
from contextlib import suppress
from ipaddress import ip_address

import h2.config
import h2.connection
import h2.events
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import AuthorityInformationAccessOID

from readcrawl.crawl.download.cookie_jar import CookieJar
from tests import odd_replies
from tests.connections import context_for, relay
from tests.site import Reply, article, redirect, shell

# A wrong checksum may mean a damaged text, and 202 says that the page is not ready.
NEVER_READ = {"gzip-bad-crc", "202"}


@pytest.mark.parametrize(("render", "unread"), [("never", {"line-no-colon"}), ("auto", set())])
def test_the_bad_habits_of_real_servers(workspace, site, render, unread):
    urls = odd_replies.serve(site, odd_replies.HABITS | odd_replies.CUT_SHORT)
    crawled = workspace.crawl(urls.values(), render=render, settings={"RETRY_TIMES": 0})
    failed = {name for name, url in urls.items() if crawled.row(url)["outcome"] != "ok"}
    assert failed == NEVER_READ | unread | set(odd_replies.CUT_SHORT)
    assert all(one["textContent"].endswith("may be doing.") for one in crawled.articles)


def test_the_browser_also_reads_a_robots_txt_that_cannot_be_parsed(workspace, site):
    rules = odd_replies.reply(b"User-agent: *\nDisallow: /no", ["No colon"], kind="text/plain")
    site.add("/robots.txt", lambda asked: asked.connection.sendall(rules))
    urls = [site.add(path, article()) for path in ("/yes", "/no")]
    assert workspace.crawl(urls, render="auto").outcomes == ["ok", "robots"]
    assert workspace.crawl(urls, reset_cache=1).outcomes == ["network_error"] * 2


def test_an_address_is_sent_as_a_browser_sends_it(workspace, site):
    site.add("/a|b", article())
    crawled = workspace.crawl([f"{site.origin}/a|b?x=1|2&y=[3]&z=%2f"])
    assert crawled.articles[0]["url"] == site.origin + site.log[-1].path
    assert site.log[-1].path == "/a|b?x=1|2&y=[3]&z=%2f"
    assert site.log[-1].headers["Accept-Language"].startswith("en")


def test_a_sitemap_may_be_larger_than_a_page(workspace, site):
    padding, url = f"<!--{' ' * 150_000}-->", site.add("/a", article())
    headers = {"Content-Type": "application/xml", "Content-Encoding": "gzip"}
    sitemap = f"<urlset><url><loc>{url}</loc></url>{padding}</urlset>"
    urls = [
        site.add(path, Reply(gzip.compress(body.encode()), headers=headers))
        for path, body in (("/page", article() + padding), ("/sitemap", sitemap))
    ]
    crawled = workspace.crawl(urls, settings={"DOWNLOAD_MAXSIZE": 100_000})
    assert sorted(crawled.outcomes) == ["ok", "source", "too_large"]


def test_a_redirects_body_is_not_downloaded(workspace, site):
    def endless(asked):
        asked.connection.sendall(b"HTTP/1.1 302 Found\r\nLocation: /a\r\n\r\n")
        with suppress(OSError):
            while True:
                asked.connection.sendall(bytes(100_000))

    site.add("/a", article())
    assert workspace.crawl([site.add("/moved", endless)]).outcomes == ["ok"]


@pytest.mark.parametrize(
    ("cookie", "sent_to"),
    [
        ("k=v", {"https://a.example.org/d/x"}),
        ("k=v; Path=/", {"https://a.example.org/d/x", "http://a.example.org/dd"}),
        (
            "k=v; Domain=.Example.org; Path=/; Secure",
            {"https://a.example.org/d/x", "https://b.example.org/"},
        ),
        ("k=v; Domain=org; Path=/", set()),
        ("k=v; Domain=other.example; Path=/", set()),
        ("k=v; Max-Age=0", set()),
        ("k=v; Expires=Thu, 01 Jan 1970 00:00:01 GMT", set()),
    ],
)
def test_where_a_redirects_cookie_goes(cookie, sent_to):
    jar = CookieJar()
    jar.take("https://a.example.org/d/start", cookie)
    urls = "https://a.example.org/d/x http://a.example.org/dd https://b.example.org/"
    others = "https://other.example/ https://badexample.org/"
    assert {url for url in f"{urls} {others}".split() if jar.pairs_for(url)} == sent_to


def test_a_secure_cookie_does_not_hide_its_plain_namesake():
    jar = CookieJar()
    for cookie in ("k=plain", "k=secret; Secure"):
        jar.take("http://example.org/start", cookie)
    assert jar.pairs_for("http://example.org/next") == ["k=plain"]
    assert jar.pairs_for("https://example.org/next") == ["k=secret"]


def test_old_ciphers_are_accepted(workspace, new_site, authority):
    urls = []
    for cipher in ("AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA"):
        context = context_for(authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA))
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(cipher)
        # Without a length, and closed without TLS's goodbye.
        page = Reply(article(), headers={"Content-Length": None})
        urls.append(new_site(tls=context).add("/", page))
    crawled = workspace.crawl(urls)
    assert crawled.outcomes == ["ok", "ok"], [row["detail"] for row in crawled.rows]


def lone_certificate(folder, issuer, address):
    """A server's context with no chain, whose certificate says where its issuer is."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    where = x509.AccessDescription(
        AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(address)
    )
    certificate = (
        x509.CertificateBuilder(
            x509.load_pem_x509_certificate(issuer.cert_pem.bytes()).subject,
            x509.Name.from_rfc4514_string("CN=site"),
            key.public_key(),
            x509.random_serial_number(),
            now - datetime.timedelta(1),
            now + datetime.timedelta(1),
        )
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .add_extension(x509.AuthorityInformationAccess([where]), False)
        .sign(
            serialization.load_pem_private_key(issuer.private_key_pem.bytes(), None),
            hashes.SHA256(),
        )
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    (folder / "site.pem").write_bytes(secret + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "site.pem")
    return context


def test_a_missing_intermediate_is_fetched_and_never_trusted_by_itself(
    workspace, site, new_site, authority
):
    stranger, private = trustme.CA(), new_site("127.0.0.2")
    issuers = [
        (authority.create_child_ca(), site),
        (stranger, site),
        (stranger.create_child_ca(), site),
        (authority.create_child_ca(), private),
    ]
    servers = []
    for number, (issuer, holder) in enumerate(issuers):
        der = ssl.PEM_cert_to_DER_cert(issuer.cert_pem.bytes().decode())
        address = holder.add(f"/{number}.der", Reply(der, headers={"Content-Type": None}))
        servers.append(new_site(tls=lone_certificate(workspace.folder, issuer, address)))
    crawled = workspace.crawl([one.add("/", article()) for one in servers])
    assert crawled.outcomes == ["ok"] + ["network_error"] * 3
    assert all("certificate is not valid" in row["detail"] for row in crawled.rows[1:])
    assert len(site.asked("/0.der")) == 1
    assert not any(one.log for one in [private, *servers[1:]])


def test_a_server_that_speaks_only_http2(workspace, authority, listen):
    context = context_for(authority.issue_cert("127.0.0.1"))
    context.set_alpn_protocols(["h2"])

    def handle(handler):
        stream = context.wrap_socket(handler.request, server_side=True)
        peer = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        peer.initiate_connection()
        while data := stream.recv(65536):
            for event in peer.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    peer.send_headers(event.stream_id, [(":status", "200")])
                    is_whole = dict(event.headers)[b":path"] != b"/cut"
                    peer.send_data(event.stream_id, article().encode(), end_stream=is_whole)
                    if not is_whole:
                        stream.sendall(peer.data_to_send())
                        stream.shutdown(socket.SHUT_WR)
                        while stream.recv(65536):
                            pass
                        return
            stream.sendall(peer.data_to_send())

    urls = [f"https://127.0.0.1:{listen(handle)}/{path}" for path in ("a", "cut")]
    assert workspace.crawl(urls).outcomes == ["ok", "network_error"]


def test_a_reply_without_proper_headers(workspace, site):
    page = b"\r\n\r\n" + article().encode()
    replies = {
        b"HTTP/1.1 200 OK\r\nContent-Le": "network_error",
        b"HTTP/1.1 302 Found\r\nLocation: /sto": "network_error",
        b"HTTP/1.1\t200 OK" + page: "ok",
        b"http/1.1 404 Not Found" + page: "http_error",
        b"HTTP/1.1 503 Busy\r\nContent-Length: 99999999999" + page: "http_error",
    }
    urls = [
        site.add(f"/{number}", lambda asked, reply=reply: asked.connection.sendall(reply))
        for number, reply in enumerate(replies)
    ]
    assert workspace.crawl(urls, settings={"RETRY_TIMES": 0}).outcomes == [*replies.values()]


def test_a_socks_proxy_carries_downloads_and_the_browser(workspace, site, new_site, listen):
    ports, inner = [], new_site("127.0.0.2")

    def handle(handler):
        client = handler.request
        client.recv(257)
        client.sendall(b"\x05\x00")
        asked = client.recv(10)
        with socket.create_connection(
            (socket.inet_ntoa(asked[4:8]), int.from_bytes(asked[8:]))
        ) as far:
            ports.append(far.getsockname()[1])
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            relay(client, far)

    def page(asked):
        return shell("fill()") if asked.connection.getpeername()[1] in ports else Reply(status=404)

    workspace.env["all_proxy"] = f"socks5://127.0.0.1:{listen(handle)}"
    urls = [site.add("/a", page), site.add("/away", redirect(inner.origin))]
    assert workspace.crawl(urls, render="auto").outcomes == ["ok", "blocked"]
    assert not inner.log


@pytest.mark.parametrize(("variable", "scheme"), [("https_proxy", "http://"), ("all_proxy", "")])
def test_https_is_tunnelled_through_an_http_proxy(
    workspace, new_site, authority, listen, variable, scheme
):
    site = new_site(tls=context_for(authority.issue_cert("127.0.0.1")))
    heard = []

    def handle(handler):
        heard.append(handler.request.recv(4096))
        with socket.create_connection((site.host, site.port)) as far:
            handler.request.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\n")
            relay(handler.request, far)

    def kept_then_dropped(asked):
        asked.connection.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
        asked.connection.recv(4096)

    # The page is first asked for on a tunnel that closes, so libcurl opens a second one.
    site.add("/robots.txt", kept_then_dropped)
    workspace.env[variable] = f"{scheme}ida:pw@127.0.0.1:{listen(handle)}"
    assert workspace.crawl([site.add("/a", article())]).outcomes == ["ok"]
    assert b"Proxy-Authorization: Basic aWRhOnB3" in heard[0]
    assert b"User-Agent: readcrawl/" in heard[0]
    assert site.asked("/a")[0].headers["Proxy-Authorization"] is None

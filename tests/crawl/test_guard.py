"""Address classes as a pure function; connections only to sites that the test started."""

import ssl
from ipaddress import ip_address

import psutil
import pytest
import trustme

from readcrawl.crawl.download.guard import Guard
from readcrawl.hosts import is_public
from readcrawl.model import UsageError
from tests.running import wait_until
from tests.site import Reply, article, redirect

NOT_PUBLIC = """
0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.169.254 172.16.0.1 192.0.0.192 192.168.1.1
198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1
64:ff9b::a00:1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1 2001:db8::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"])
def test_public_addresses(address):
    assert is_public(ip_address(address))


def test_what_the_operator_allows():
    guard = Guard(["10.0.0.0/8", " Wiki.Internal ", ""])
    assert guard.rule_for_host("wiki.internal", None).permits("192.168.1.1")
    assert guard.rule_for_host("typed", "typed").permits("192.168.1.1")
    other = guard.rule_for_host("other", "typed")
    assert other.permits("::ffff:10.1.1.1")
    assert other.permits("93.184.216.34")
    assert not other.permits("192.168.1.1")
    with pytest.raises(UsageError, match="give no port"):
        Guard(["wiki:8080"])


def test_a_page_cannot_lead_to_a_private_address(workspace, site, new_site):
    workspace.env["READCRAWL_ALLOW_PUBLIC"] = "1"
    inner, outer = site, new_site("127.0.0.2")
    secret = inner.add("/secret", article("secret"))
    hosts = ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]
    urls = [
        outer.add(f"/{number}", redirect(f"http://{host}:{inner.port}/secret"))
        for number, host in enumerate(hosts)
    ]
    urls.append(outer.add("/tag", f'<meta http-equiv="refresh" content="0;url={secret}">'))
    assert workspace.crawl(urls).outcomes == ["blocked"] * len(urls)
    assert not inner.log

    # Nor to the copy of it that an earlier crawl left in the cache.
    assert workspace.crawl([secret]).outcomes == ["ok"]
    assert workspace.crawl(urls[:1], refresh="never").outcomes == ["blocked"]

    assert sorted(workspace.crawl([urls[0], secret]).outcomes) == ["duplicate", "ok"]
    workspace.env["READCRAWL_ALLOW_HOSTS"] = "127.0.0.0/30"
    assert workspace.crawl(urls[:1]).outcomes == ["ok"]


def test_certificates_are_verified(workspace, new_site):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(workspace.folder / "roots.pem")
    workspace.env["SSL_CERT_FILE"] = str(workspace.folder / "roots.pem")
    urls = []
    for issuer, name in [
        (authority, "127.0.0.1"),
        (authority, "other.test"),
        (trustme.CA(), "127.0.0.1"),
    ]:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        issuer.issue_cert(name).configure_cert(context)
        urls.append(new_site(tls=context).add("/", article()))
    crawled = workspace.crawl(urls)
    assert crawled.outcomes == ["ok", "network_error", "network_error"]
    assert all("certificate" in row["detail"] for row in crawled.rows[1:])


def test_the_environments_proxy_is_used_and_the_guard_still_holds(workspace, site, new_site):
    proxy, inner = new_site("127.0.0.2"), new_site("127.0.0.3")
    workspace.env["http_proxy"] = proxy.origin.replace("//", "//ida:pw@")
    urls = [f"{site.origin}/page", f"{site.origin}/away"]
    proxy.add(urls[0], article())
    proxy.add(urls[1], redirect(inner.origin))
    direct = new_site("127.0.0.4")
    workspace.env |= {"no_proxy": direct.host, "READCRAWL_ALLOW_HOSTS": direct.host}
    urls.append(f"{site.origin}/direct")
    proxy.add(urls[2], redirect(direct.add("/", article())))
    assert workspace.crawl(urls).outcomes == ["ok", "blocked", "ok"]
    assert direct.asked("/")[0].headers["Proxy-Authorization"] is None
    assert not site.log
    assert all(asked.path.startswith(site.origin) for asked in proxy.log)
    assert proxy.log[0].headers["Proxy-Authorization"] == "Basic aWRhOnB3"


def test_a_crawl_listens_on_no_port(workspace, site):
    running = workspace.start([site.add("/page", Reply(article(), delay=2))])
    wait_until(lambda: site.asked("/page"))
    states = [one.status for one in psutil.Process(running.process.pid).net_connections()]
    assert running.finish().outcomes == ["ok"]
    assert psutil.CONN_ESTABLISHED in states
    assert psutil.CONN_LISTEN not in states

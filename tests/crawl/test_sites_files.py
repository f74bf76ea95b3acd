"""The sites file and cookies.txt, as people write and save them."""

import re
import time

import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from readcrawl.crawl.journey import Journey
from readcrawl.crawl.site_middleware import SitesMiddleware
from readcrawl.crawl.site_settings import use_sites
from readcrawl.model import UsageError
from readcrawl.sites.loading import load_sites
from readcrawl.sites.rules import SiteRule, Sites
from readcrawl.urls import host_of

COOKIES = """# Netscape HTTP Cookie File

.example.org\tTRUE\t/\tFALSE\t0\teverywhere\t1
example.org\tFALSE\t/\tFALSE\t99999999999\tbare\ta b
#HttpOnly_.example.org\tTRUE\t/\tTRUE\t\tsecure\t1
www.example.org\tFALSE\t/news\tFALSE\t-1\tnews\t
.example.org\tTRUE\t/\tFALSE\t1000\texpired\t1
"""


@pytest.fixture
def load(tmp_path):
    def loaded(sites=None, cookies=None, encoding="utf-8"):
        paths = [tmp_path / name for name in ("sites.toml", "cookies.txt")]
        for path, text in zip(paths, (sites, cookies), strict=True):
            path.write_bytes((text or "").encode(encoding))
        return load_sites(sites and str(paths[0]), cookies and str(paths[1]))

    return loaded


def sent(sites, url):
    secrets = sites.secrets_for(host_of(url), is_https=url.startswith("https:"))
    if secrets is None:
        return {}
    return secrets.headers_for(url) | {one.name: one.value for one in secrets.cookies_for(url)}


def test_each_key_comes_from_the_longest_name_that_has_it(load):
    sites = load(
        '["example.org"]\nkeep = "main"\ndrop = [".a"]\ndelay = 2\nheaders = {X-Key = "outer"}\n'
        '["blog.example.org"]\nkeep = []\ndelay = 0\nheaders = {x-key = "inner"}'
    )
    assert sites.rule_for("https://www.example.org./") == SiteRule(("main",), (".a",), None, 2)
    assert sites.rule_for("http://a.blog.example.org:81/") == SiteRule((), (".a",), None, 0)
    assert sent(sites, "https://a.blog.example.org/") == {"x-key": "inner"}
    assert sent(sites, "https://example.org/") == {"X-Key": "outer"}
    for url in ("https://notexample.org/", "https://example.org.example.net/", "https://org/"):
        assert (sites.rule_for(url), sent(sites, url)) == (SiteRule(), {})
    assert "outer" not in f"{sites} {sites.to_text()} {sites.secrets_for('org', is_https=True).all}"
    assert Sites.from_text(sites.to_text()).rules == sites.rules


@pytest.mark.parametrize(
    "text",
    [
        '[xn--bcher-kva.example]\ncookies = {a = "1", b = 2}',
        '["Bücher.Example"]\r\ncookies = "a=1; b=2;"\r\n',
        '["*.bücher.example".cookies]\na = "1"\nb = "2"',
        '[xn--bcher-kva.example.headers]\nCookie = "a=1; b=2"',
        '["https://bücher.example/"]\ncookies = "Cookie: a=1; b=2"',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_spellings_mean_the_same(load, text, encoding):
    sites = load(text, encoding=encoding)
    assert sent(sites, "https://www.xn--bcher-kva.example/") == {"a": "1", "b": "2"}
    assert bool(sent(sites, "http://xn--bcher-kva.example/")) != ("https:" in text)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('kep = ["p"]', "line 5: unknown key 'kep'; did you mean keep?"),
        ('keep = [\n"p", # ]\n"div[",\n"a"]', 'line 7: invalid CSS selector "div["'),
        ("drop = [1]", "line 5: drop takes CSS selectors"),
        ('render = "yes"', "line 5: render must be"),
        ("delay = -1", "line 5: delay must be"),
        ("delay = nan", "line 5: delay must be"),
        ('headers = {X-Key = "s3cret\\r\\nHost: a"}', "line 5: a value is one line"),
        ('headers = {"X-Key: s3cret" = ""}', "line 5: a header's name"),
        ('headers = "X-Key: s3cret"', "line 5: headers must be a table"),
        ('["b.example".headers]\nA = "1"\nHost = "s3cret"', "line 7: the header Host is set by"),
        ('cookies = "s3cret"', "line 5: give each cookie by its name"),
        ("cookies = {sid = s3cret}", "line 5: not valid TOML"),
        ('cookies = {sid = "s3cret', "line 5: not valid TOML"),
        ("keep = [“p”]", "use straight quotes"),
        ('["ida:s3cret@c.example"]', "line 5: a site is a host name"),
        ('["c.example/blog"]', "line 5: a site is a host name"),
        ('["A.example"]', "line 5: a.example has a table already"),
        ('[c.example]\nheader = {A = "s3cret"}', "line 6: unknown key 'header'"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_without_its_secret(load, lines, message):
    with pytest.raises(UsageError, match=re.escape(message)) as error:
        load(f'["a.example"]\nkeep = ["p"]\n\n["b.example"]\n{lines}')
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        COOKIES,
        COOKIES.replace("\n", "\r\n").partition("\n")[2],
        COOKIES.replace("\t\t", "\t0\t").replace("\t", "    "),
        COOKIES.replace("\t\n", "\n").replace("TRUE", "true"),
    ],
)
def test_a_cookie_keeps_to_its_domain_path_scheme_and_time(load, text):
    sites = load(cookies=text)
    assert sent(sites, "http://example.org/news") == {"everywhere": "1", "bare": "a b"}
    assert sent(sites, "https://a.example.org/news") == {"everywhere": "1", "secure": "1"}
    assert sent(sites, "http://www.example.org/news/1") == {"news": "", "everywhere": "1"}
    assert sent(sites, "http://www.example.org/newsletter") == {"everywhere": "1"}
    assert sent(sites, "https://badexample.org/") == {}
    cookies = sites.secrets_for("example.org", is_https=True).cookies()
    assert [one.name for one in cookies if one.is_http_only] == ["secure"]


def test_a_cookie_that_expires_is_reported_and_what_follows_is_cached_apart(
    load, monkeypatch, caplog
):
    def asking_with(expiry):
        settings = Settings()
        use_sites(settings, load(cookies=f"example.org\tFALSE\t/\tFALSE\t{expiry}\tsid\t1"))
        middleware = SitesMiddleware(Crawler(Spider, settings))

        def cache_key():
            middleware.process_request(request := Request("https://example.org/"))
            return Journey.of(request).secret_digests

        return cache_key

    now = int(time.time())
    ask = asking_with(now + 1000)
    as_subscriber = ask()
    assert not caplog.messages
    monkeypatch.setattr(time, "time", lambda: now + 2000)
    assert ask() == ask() != as_subscriber
    assert caplog.messages == ["The cookies for example.org have expired; export them again"]
    assert asking_with(now + 3000)() == as_subscriber


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{COOKIES}sid=s3cret", "line 8: not a line of a Netscape"),
        ('[\n {"name": "sid", "value": "s3cret"}]', "is JSON"),
        ('{"cookies": [{"name": "sid", "value": "s3cret"}]}', "is JSON"),
        ('["example.org"]\ncookies = "sid=s3cret"', "line 1: not a line of a Netscape"),
        ("# Netscape HTTP Cookie File", "holds no cookies"),
    ],
)
def test_what_is_no_cookies_file_is_refused(load, text, message):
    with pytest.raises(UsageError, match=message) as error:
        load(cookies=text)
    assert "s3cret" not in str(error.value)


def test_a_cookie_given_in_place_of_its_file_is_not_repeated():
    with pytest.raises(UsageError, match="give the name of a file") as error:
        load_sites(None, "sid=s3cret")
    assert "s3cret" not in str(error.value)

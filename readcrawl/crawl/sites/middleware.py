"""Applies the rules anew to each address that a request goes to, so none follows a redirect."""

import logging
from functools import lru_cache
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from readcrawl.crawl.meta import Meta, meta_of
from readcrawl.crawl.sites.loading import sites_of
from readcrawl.crawl.sites.secrets import Cookie, Secrets
from readcrawl.urls import host_of

logger = logging.getLogger(__name__)


class SitesMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._sites = sites_of(crawler.settings)
        if not self._sites:
            raise NotConfigured
        self._crawler = crawler
        self._has_many_callers = crawler.settings.getbool("READCRAWL_HAS_MANY_CALLERS")
        self._secrets_of = lru_cache(maxsize=4096)(self._sites.secrets_for)
        self._expired_hosts: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        meta, rule = meta_of(request), self._sites.rule_for(request.url)
        if meta.get("article"):
            meta["render"] = meta.setdefault("asked_render", meta.get("render")) or rule.render
        meta["site_delay"] = rule.delay
        if rule.delay is not None:
            downloader = self._crawler.engine.downloader
            slot = downloader.get_slot_key(request)
            given = downloader.per_slot_settings.get(slot, {})
            downloader.per_slot_settings[slot] = {**given, "delay": rule.delay}
        self._choose_secrets(request.url, meta)

    def _choose_secrets(self, url: str, meta: Meta) -> None:
        meta.pop("site_secrets", None)
        is_https = url.startswith("https:")
        meta["came_by_https"] = is_https or meta.get("came_by_https", False)
        # One answer of robots.txt serves all callers.
        is_allowed = not meta.get("is_robots_txt") and (
            meta.get("owns_secrets") or not self._has_many_callers
        )
        is_downgrade = meta["came_by_https"] and not is_https
        if not is_allowed or is_downgrade:
            return
        host = host_of(url)
        if secrets := self._secrets_of(host, is_https=is_https):
            meta["site_secrets"] = secrets
            meta["secret_digests"] = meta.get("secret_digests", frozenset()) | {secrets.digest}
            self._warn_once_if_expired(host, secrets)

    def _warn_once_if_expired(self, host: str, secrets: Secrets) -> None:
        """For each request, since a server outlives its cookies."""
        have_expired = all(isinstance(one, Cookie) and one.has_expired for one in secrets.all)
        if have_expired and host not in self._expired_hosts:
            self._expired_hosts.add(host)
            logger.warning("The cookies for %s have expired; export them again", host)

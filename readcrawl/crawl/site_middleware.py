"""Applies the rules anew to each address that a request goes to, so none follows a redirect."""

import logging
from functools import lru_cache

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from readcrawl.crawl.component import Component
from readcrawl.crawl.context import Context
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.site_settings import sites_of
from readcrawl.sites.secrets import Cookie, Secrets
from readcrawl.urls import host_of

logger = logging.getLogger(__name__)


class SitesMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._sites = sites_of(crawler.settings)
        if not self._sites:
            raise NotConfigured
        self._crawler = crawler
        self._has_many_callers = crawler.settings.getbool("READCRAWL_HAS_MANY_CALLERS")
        self._secrets_of = lru_cache(maxsize=4096)(self._sites.secrets_for)
        self._expired_hosts: set[str] = set()

    def process_request(self, request: Request) -> None:
        context, journey = Context.of(request), Journey.of(request)
        rule = self._sites.rule_for(request.url)
        if context.is_article:
            journey.render = context.wanted.render or rule.render
        journey.site_delay = rule.delay
        if rule.delay is not None:
            downloader = self._crawler.engine.downloader
            slot = downloader.get_slot_key(request)
            given = downloader.per_slot_settings.get(slot, {})
            downloader.per_slot_settings[slot] = {**given, "delay": rule.delay}
        self._choose_secrets(request.url, context, journey)

    def _choose_secrets(self, url: str, context: Context, journey: Journey) -> None:
        journey.secrets, is_https = None, url.startswith("https:")
        journey.came_by_https |= is_https
        # One answer of robots.txt serves all callers.
        is_owner = context.wanted.owns_secrets or not self._has_many_callers
        is_downgrade = journey.came_by_https and not is_https
        if context.is_robots_txt or not is_owner or is_downgrade:
            return
        host = host_of(url)
        if secrets := self._secrets_of(host, is_https=is_https):
            journey.secrets = secrets
            journey.secret_digests |= {secrets.digest}
            self._warn_once_if_expired(host, secrets)

    def _warn_once_if_expired(self, host: str, secrets: Secrets) -> None:
        """Checked for each request, since a server outlives its cookies."""
        have_expired = all(isinstance(one, Cookie) and one.has_expired for one in secrets.all)
        if have_expired and host not in self._expired_hosts:
            self._expired_hosts.add(host)
            logger.warning("The cookies for %s have expired; export them again", host)

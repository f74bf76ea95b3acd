"""Chooses the groups of a robots.txt as RFC 9309 says, and lets Protego match their rules."""

import re
from collections import defaultdict
from typing import Self

from protego import Protego
from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser, decode_robotstxt
from scrapy.utils.python import to_unicode

from readcrawl.urls import resolve

# The colon is optional and some misspellings count, as they do for Protego.
_AGENT = re.compile(r"user[- ]?agent\b\s*:?\s*(.*)", re.I)
_RULE = re.compile(r"(allow|diss?all?ow|diasllow|disallaw)\b", re.I)
_DELAY = re.compile(r"crawl[- ]delay\b", re.I)
_SITEMAP = re.compile(r"(?<![^\r\n])[ \t]*site-?map[ \t]*:[ \t]*([^\s#]+)", re.I)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[\w-]+")


class RobotsParser(RobotParser):
    """Protego alone applies a group for `read` to `readcrawl`, and none for `readcrawl/1.0`."""

    def __init__(self, text: str) -> None:
        self._groups = _groups_by_agent(text)
        self._rules: dict[str | bytes, Protego] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        return cls(decode_robotstxt(robotstxt_body, None))

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self._rules_for(user_agent).can_fetch(to_unicode(url), "*")

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self._rules_for(user_agent).crawl_delay("*")

    def _rules_for(self, user_agent: str | bytes) -> Protego:
        if user_agent not in self._rules:
            # A browser-like header has the crawler's name in `(compatible; name/1.0)`.
            name = _product_token(to_unicode(user_agent).rpartition("compatible;")[2])
            groups = self._groups.get(name) or self._groups.get("*", [])
            lines = (line for group in groups for line in group)
            self._rules[user_agent] = Protego.parse("\n".join(["User-agent: *", *lines]))
        return self._rules[user_agent]


def sitemaps_in(body: bytes, url: str) -> tuple[str, ...]:
    """Sitemap lines belong to no group, and so are for every agent."""
    named = (resolve(url, one) for one in _SITEMAP.findall(decode_robotstxt(body, None)))
    return tuple(dict.fromkeys(filter(None, named)))


def _product_token(agent: str) -> str:
    token = _PRODUCT_TOKEN.search(agent)
    return token[0].lower() if token else ""


def _groups_by_agent(text: str) -> dict[str, list[list[str]]]:
    """Only Allow and Disallow end a run of User-agent lines (section 2.2.4).

    A Crawl-delay inside such a run is for the agents above it, so it is a group of its own.
    """
    groups: dict[str, list[list[str]]] = defaultdict(list)
    agents: set[str] = set()
    undelayed: set[str] = set()
    rules: list[str] = []
    for written in text.splitlines():
        line = written.partition("#")[0].strip()
        if agent := _AGENT.match(line):
            if rules:
                agents, undelayed, rules = set(), set(), []
            if (name := _product_token(agent[1])) not in agents:
                agents.add(name)
                undelayed.add(name)
                groups[name].append(rules)
        elif _RULE.match(line):
            rules.append(line)
        elif _DELAY.match(line):
            while undelayed:
                groups[undelayed.pop()].append([line])
    return groups

"""The rules for sites, and which of them apply to an address."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from readcrawl.model import Selectors
from readcrawl.sites.secrets import Cookie, Header, Secrets, domains_of
from readcrawl.urls import host_of

RENDER_MODES = ("auto", "never", "always")


@dataclass(frozen=True, slots=True)
class SiteRule:
    """A site's rules without its secrets. None leaves a key to the parent domain or settings."""

    keep: tuple[str, ...] | None = None
    drop: tuple[str, ...] | None = None
    render: str | None = None
    delay: float | None = None


@dataclass(frozen=True, repr=False)
class Sites:
    rules: Mapping[str, SiteRule] = field(default_factory=dict)
    # Each secret is listed under its own domain and under the domains above it.
    _secrets: Mapping[str, list[Header | Cookie]] = field(default_factory=dict)

    @classmethod
    def of(cls, rules: Mapping[str, SiteRule], secrets: Iterable[Header | Cookie]) -> Self:
        by_domain: dict[str, list[Header | Cookie]] = {}
        for secret in secrets:
            for domain in domains_of(secret.domain):
                by_domain.setdefault(domain, []).append(secret)
        return cls(rules, by_domain)

    def __bool__(self) -> bool:
        return bool(self.rules or self._secrets)

    @property
    def has_secrets(self) -> bool:
        return bool(self._secrets)

    def rule_for(self, url: str | None) -> SiteRule:
        """Each key comes from the longest name that has it."""
        values: dict[str, Any] = {}
        for domain in reversed(domains_of(host_of(url or ""))):
            if rule := self.rules.get(domain):
                values |= _given(rule)
        return SiteRule(**values)

    def selectors_for(self, url: str | None) -> Selectors | None:
        rule = self.rule_for(url)
        return Selectors(rule.keep or (), rule.drop or ()) if rule.keep or rule.drop else None

    def secrets_for(self, host: str, *, is_https: bool) -> Secrets | None:
        """The secrets of a page's site, with those that its scripts may need on subdomains."""
        host = host.removesuffix(".")
        own = [
            one
            for domain in domains_of(host)
            for one in self._secrets.get(domain, ())
            if one.domain == domain and one.covers(host)
        ]
        site = min([host.removeprefix("www."), *(one.domain for one in own)], key=len)
        usable = tuple(one for one in self._secrets.get(site, ()) if is_https or not one.is_secure)
        return Secrets(usable, allows_http=not is_https) if usable else None

    def to_text(self) -> str:
        """The rules without the secrets, for a job's argument."""
        return json.dumps({name: _given(rule) for name, rule in self.rules.items()})

    @classmethod
    def from_text(cls, text: str) -> Self:
        def rule(values: dict[str, Any]) -> SiteRule:
            values |= {key: tuple(one) for key, one in values.items() if isinstance(one, list)}
            return SiteRule(**values)

        return cls({name: rule(values) for name, values in json.loads(text).items()})


def _given(rule: SiteRule) -> dict[str, Any]:
    return {key: one for key, one in asdict(rule).items() if one is not None}

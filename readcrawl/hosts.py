"""Which hosts may be reached though the operator did not name them."""

from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from readcrawl.model import UsageError
from readcrawl.urls import InvalidUrl, host_of, normalize

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Some releases of Python call parts of the IETF's protocol block global.
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        special = address.is_multicast or address in _PROTOCOL_ASSIGNMENTS
        return address.is_global and not special
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if inner := address.ipv4_mapped or address.sixtofour:
        return is_public(inner)
    return address.is_global and address in _GLOBAL_UNICAST


class AllowedHosts:
    """The names, addresses and ranges of READCRAWL_ALLOW_HOSTS, and perhaps all public ones."""

    def __init__(self, allowed: Iterable[str], *, public: bool) -> None:
        self.public = public
        self.names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for item in filter(None, map(str.strip, allowed)):
            try:
                self._networks.append(ip_network(item.strip("[]"), strict=False))
            except ValueError:
                self.names.add(_host_name(item))

    def permits(self, text: str) -> bool:
        address = ip_address(text)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        allowed = any(address in network for network in self._networks)
        return allowed or (self.public and is_public(address))


def _host_name(item: str) -> str:
    with suppress(InvalidUrl):
        if not set(item) & set("/:*"):
            return host_of(normalize(f"http://{item}"))
    raise UsageError(
        f"READCRAWL_ALLOW_HOSTS: {item!r} is not a host name, address or range (give no port)"
    )

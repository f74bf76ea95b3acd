"""Which roots are trusted, and the issuers that a server should have sent with its certificate."""

import os
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import certifi
import pycurl
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import AuthorityInformationAccessOID

from readcrawl.crawl.failures import Refusal

_MOST_MISSING = 3
_ISSUERS = AuthorityInformationAccessOID.CA_ISSUERS


class UnknownIssuer(Refusal):
    """The certificate's chain does not reach a root that is known."""


def options(verifies: bool) -> dict[int, Any]:
    """Gives one file of roots, which libcurl reads only once. A retry gives all the roots."""
    file, folder = _root_files()[0], os.environ.get("SSL_CERT_DIR")
    for_proxy = {pycurl.PROXY_CAINFO: file, pycurl.PROXY_CAPATH: folder}
    if not verifies:
        return {pycurl.SSL_VERIFYPEER: 0, pycurl.SSL_VERIFYHOST: 0, **for_proxy}
    return {
        **for_proxy,
        pycurl.CAINFO: file,
        pycurl.CAPATH: folder,
        # So a fetched issuer only helps to build the chain, and is not trusted itself.
        pycurl.SSL_OPTIONS: pycurl.SSLOPT_NO_PARTIALCHAIN,
    }


@cache
def all_roots() -> bytes:
    return b"".join(Path(path).read_bytes() + b"\n" for path in _root_files())


async def missing_issuers(last_sent: str, download: Callable[[str], Awaitable[bytes]]) -> bytes:
    """The issuers as PEM. A root is never among them, since anybody can make one."""
    found = b""
    with suppress(Refusal, ValueError, x509.ExtensionNotFound, x509.InvalidVersion):
        certificate = x509.load_pem_x509_certificate(last_sent.encode())
        for _ in range(_MOST_MISSING):
            data = await download(_issuers_address(certificate))
            is_pem = b"-----BEGIN" in data
            load = x509.load_pem_x509_certificate if is_pem else x509.load_der_x509_certificate
            certificate = load(data)
            if _name(certificate.issuer) == _name(certificate.subject):
                break
            found += certificate.public_bytes(Encoding.PEM)
    return found


def _root_files() -> list[str]:
    # Some builds of Python, such as python.org's for macOS, come with no roots.
    named = (os.environ.get(name) for name in ("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"))
    paths = (*named, ssl.get_default_verify_paths().cafile, certifi.where())
    return [path for path in paths if path and os.path.isfile(path)]


def _issuers_address(certificate: x509.Certificate) -> str:
    access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    for entry in access.value:
        address = str(entry.access_location.value)
        if entry.access_method == _ISSUERS and address.startswith("http://"):
            return address
    raise ValueError("it does not say where its issuer is")


def _name(name: x509.Name) -> list[str]:
    """A loose form, since OpenSSL ignores case, white space and order when it compares names."""
    return sorted("".join(str(part.value).lower().split()) for part in name)

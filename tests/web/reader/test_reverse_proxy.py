"""The reader behind nginx, over https and at a name that is not loopback's."""

import base64
import hashlib
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import expect

from tests.browsing import (
    PASSWORD,
    PICTURE,
    PNG,
    PUBLIC_HOST,
    highlights,
    kept_on_device,
    log_in,
    marked,
    new_profile,
    press,
    running_browser,
    select,
    until,
)
from tests.postgres import free_port
from tests.running import ROOT, wait_until
from tests.serving import save, settled
from tests.site import article

NGINX = shutil.which("nginx") or "/usr/sbin/nginx"
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl http2;
        ssl_certificate site.pem; ssl_certificate_key site.pem;
        {location}
    }}
}}
"""


@contextmanager
def running_nginx(folder, port, server):
    """With the manual's own lines."""
    manual = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/reader.md").read_text(), re.S)[1]
    location = manual.replace("http://127.0.0.1:3009", server.origin)
    (folder / "nginx.conf").write_text(CONFIGURATION.format(port=port, location=location))
    process = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        wait_until(lambda: process.poll() or (folder / "nginx.pid").exists())
        assert process.poll() is None
        yield
    finally:
        process.terminate()
        process.wait(30)


@pytest.fixture
def trusting_browser(tmp_path):
    """It trusts the one certificate, which is in site.pem."""
    issued = trustme.CA().issue_cert(PUBLIC_HOST)
    issued.private_key_and_cert_chain_pem.write_to_path(tmp_path / "site.pem")
    key = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
    pin = base64.b64encode(digest.digest()).decode()
    with running_browser(f"--ignore-certificate-errors-spki-list={pin}") as browser:
        yield browser


def test_login_and_the_offline_app(serve, site, trusting_browser, tmp_path):
    port = free_port()
    origin = f"https://{PUBLIC_HOST}:{port}"
    server = serve("--public-url", origin)
    token = server.token("ida", PASSWORD)
    site.add("/a.png", PNG)
    url = site.add("/a", article(title="Otters", extra=PICTURE))
    saved = settled(server.client(token), save(server.client(token), url))
    with running_nginx(tmp_path, port, server):
        page = new_profile(trusting_browser, base_url=origin).new_page()
        page.goto(f"/read/{saved['id']}")
        expect(page).to_have_url(f"{origin}/login?next=%2Fread%2F{saved['id']}")
        log_in(page)
        (cookie,) = page.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"]
        until(page, lambda: "/images/" in kept_on_device(page))

        # nginx now answers 502.
        assert server.stop() == 0
        page.reload()
        page.get_by_role("link", name="Otters").click()
        page.get_by_alt_text("The ferry").scroll_into_view_if_needed()
        expect(page.get_by_alt_text("The ferry")).to_have_js_property("naturalWidth", 300)
        select(page, "about ferry")
        page.keyboard.press("h")
        expect(page.locator("#connection")).to_contain_text("not working. 1 change waits")

    page.reload()
    assert marked(page) == ["aboutferry"]
    ida = serve("--public-url", origin, port=server.port).client(token)
    with running_nginx(tmp_path, port, server):
        assert until(page, lambda: highlights(ida, saved))[0]["quote"] == "about ferry"
        page.goto("/settings")
        # Larger than nginx takes by default.
        listing = f"{url}\n".encode() + b"\n" * 1_100_000
        page.locator("input[type=file]").set_input_files(
            {"name": "a.txt", "mimeType": "text/plain", "buffer": listing}
        )
        press(page, "Import")
        expect(page.locator("main")).to_contain_text("0 added")
        press(page, "Log out")
        expect(page).to_have_url(f"{origin}/login")
        assert not page.context.cookies() and not kept_on_device(page)

"""The real server process, and clients for it."""

import re
from contextlib import closing
from itertools import count

import httpx
from sqlalchemy import make_url

from readcrawl.library.accounts import Accounts
from readcrawl.store.database import Database, sqlite_url
from tests.running import wait_until

_numbers = count()


class Server:
    def __init__(self, workspace, *arguments, allow="127.0.0.1", port=0):
        self.workspace = workspace
        self._log = workspace.folder / f"server-{next(_numbers)}.log"
        command = ["readcrawl", "serve", "--port", port, *arguments, "-s", "DOWNLOAD_DELAY=0"]
        self.process = workspace.spawn(command, self._log, READCRAWL_ALLOW_HOSTS=allow)
        found = wait_until(lambda: self.process.poll() or re.search(r"is at \S+:(\d+)/", self.log))
        assert self.process.poll() is None, self.log
        self.port = int(found[1])
        self.origin = f"http://127.0.0.1:{self.port}"
        self.anyone = self.client()

    @property
    def log(self):
        return self._log.read_text()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(
            base_url=self.origin, headers=headers, timeout=60, trust_env=False, verify=False
        )

    def token(self, name, password=None):
        url = self.workspace.env.get("READCRAWL_DATABASE_URL")
        path = self.workspace.home / "library.sqlite3"
        with closing(Database(make_url(url) if url else sqlite_url(path))) as database:
            accounts = Accounts(database)
            return accounts.new_token(accounts.add(name, password), "test")[1]

    def user(self, name, password=None):
        return self.client(self.token(name, password))

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()


def save(client, url, **fields):
    reply = client.post("/api/v1/saves", json={"url": url, **fields})
    assert reply.is_success, reply.text
    return reply.json()


def settled(client, saved, condition=lambda save: save["status"] != "pending"):
    def current():
        found = client.get(f"/api/v1/saves/{saved['id']}").json()
        return found if condition(found) else None

    return wait_until(current)

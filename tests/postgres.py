"""A PostgreSQL server of the test run's own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from glob import glob
from itertools import count

import psycopg

from tests.running import wait_until

_names = count()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_postgres():
    """Yields a function that makes a database, empty or a copy, and returns its URL."""
    initdb = shutil.which("initdb") or max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    assert initdb, "the tests need PostgreSQL's programs: sudo apt-get install postgresql"
    # PostgreSQL refuses to run as root.
    account = {"user": "postgres"} if os.geteuid() == 0 else {}
    port = free_port()
    origin = f"postgresql://test@127.0.0.1:{port}"

    def connect():
        try:
            return psycopg.connect(f"{origin}/postgres", autocommit=True)
        except psycopg.OperationalError:
            return None

    def new_database(template="template1"):
        name = f"test{next(_names)}"
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{origin}/{name}"

    with tempfile.TemporaryDirectory() as folder:
        if account:
            shutil.chown(folder, **account)
        quietly = {
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
            "cwd": folder,
            **account,
        }
        setup = [
            initdb,
            "-D",
            folder,
            "-U",
            "test",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run(setup, check=True, **quietly)
        command = [
            initdb.replace("initdb", "postgres"),
            "-D",
            folder,
            "-p",
            str(port),
            "-k",
            "",
            "-F",
        ]
        with subprocess.Popen([*command, "-h", "127.0.0.1"], **quietly) as server:
            try:
                with wait_until(connect) as admin:
                    yield new_database
            finally:
                server.send_signal(2)

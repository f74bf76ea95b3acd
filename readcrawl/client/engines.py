"""The child processes that run the engine: started on demand, and ended with the program.

Scrapy takes over a process's event loop, logging and signals, and can start there only once.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from multiprocessing import Pipe
from queue import SimpleQueue
from typing import Any

from readcrawl.client.messages import Order
from readcrawl.client.results import ReadError, ReadResult
from readcrawl.model import Outcome, UsageError

_MOST_IDLE = 2
_EXIT_WAIT = 10
_VARIABLE_STARTS, _VARIABLE_ENDS = ("READCRAWL_", "SSL_CERT_"), ("_PROXY", "_CA_BUNDLE")
_A_FILE = (
    "this is the name of a file or folder, which `readcrawl crawl` reads;"
    " for a site of that name, put https:// before it"
)


@dataclass(slots=True)
class _Call:
    order: Order
    future: Future[Any]
    is_repeated: bool = False


class _Child:
    """Two threads move its messages, so that no caller ever blocks on the connection."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self.calls: dict[int, _Call] = {}
        self._numbers = count()
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self._connection, theirs = Pipe()
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        with theirs:
            # In its own session, the child misses a Ctrl-C that is meant for the program.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "readcrawl.client.child"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": path},
                start_new_session=True,
            )
        # The configuration may hold a password, which a command line would show to others.
        self._outbox.put((os.getpid(), engine.configuration))
        self._writer = threading.Thread(target=self._write, name="readcrawl", daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, name="readcrawl", daemon=True).start()

    def send(self, call: _Call) -> None:
        number = next(self._numbers)
        self.calls[number] = call
        self._outbox.put((number, call.order))
        call.future.add_done_callback(partial(self._withdraw_if_cancelled, number))

    def stop(self) -> None:
        self._outbox.put(None)

    def wait(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_WAIT)
        self._process.kill()

    def disown(self) -> None:
        """Called after a fork, where the child belongs to the parent process."""
        self._connection.close()
        self._process.returncode = 0

    def _withdraw_if_cancelled(self, number: int, future: Future[Any]) -> None:
        if future.cancelled():
            self._outbox.put((number, None))

    def _write(self) -> None:
        message: object = True
        with suppress(OSError):
            while message is not None:
                self._connection.send(message := self._outbox.get())

    def _read(self) -> None:
        refusal = None
        with suppress(EOFError, OSError):
            while not refusal:
                number, reply = self._connection.recv()
                if number is None:
                    refusal = reply
                else:
                    _settle(self.calls.pop(number).future, reply)
                del reply
        self.stop()
        self.wait()
        self._engine.take_back(self, refusal, self._process.wait())
        self._writer.join()
        with _lock:
            self._connection.close()
            _children.discard(self)


class Engine:
    """Runs the orders of one configuration, and replaces a child process that dies."""

    def __init__(self, configuration: str) -> None:
        self.configuration = configuration
        self.child: _Child | None = None

    def submit(self, order: Order) -> Future[Any]:
        call = _Call(order, Future())
        # A stranger's address must not reveal which files exist.
        if order.url and order.is_trusted and os.path.exists(os.path.expanduser(order.url.strip())):
            call.future.set_result(ReadResult("", Outcome.INVALID_URL, _A_FILE, None))
        else:
            with _lock:
                self._send(call)
        return call.future

    def take_back(self, child: _Child, refusal: Exception | None, status: int) -> None:
        """Gives a dead child's calls to a new child. No call is repeated twice."""
        with _lock:
            if self.child is child:
                self.child = None
            for call in child.calls.values():
                if refusal or call.is_repeated:
                    _settle(call.future, refusal or _death(call.order, f"status {status}"))
                elif not call.future.cancelled():
                    call.is_repeated = True
                    try:
                        self._send(call)
                    except (OSError, RuntimeError) as error:
                        _settle(call.future, _death(call.order, str(error)))

    def _send(self, call: _Call) -> None:
        if _exiting.is_set():
            raise RuntimeError("the program is ending")
        if self.child is None:
            _stop_spare_engines()
            self.child = _Child(self)
            _children.add(self.child)
        self.child.send(call)


_lock = threading.RLock()
_exiting = threading.Event()
# The most recently used engine comes last.
_engines: dict[object, Engine] = {}
_children: set[_Child] = set()


def engine_for(arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> Engine:
    """An engine reads its variables and files once, so a change starts a new engine."""
    try:
        configuration = json.dumps(
            [dict(sorted(arguments.items())), dict(sorted(settings.items()))], default=os.fspath
        )
    except (AttributeError, TypeError, ValueError) as error:
        raise UsageError(f"settings must be a dict of plain values: {error}") from error
    variables = {
        name: os.environ[name]
        for name in os.environ
        if name.startswith(_VARIABLE_STARTS) or name.upper().endswith(_VARIABLE_ENDS)
    }
    values = (*arguments.values(), *settings.values(), *variables.values())
    key = (configuration, os.getcwd(), *variables.items(), frozenset(map(_file_state, values)))
    with _lock:
        engine = _engines[key] = _engines.pop(key, Engine(configuration))
    return engine


def _file_state(value: object) -> object:
    if isinstance(value, str | os.PathLike) and os.path.isfile(path := os.path.expanduser(value)):
        state = os.stat(path)
        return path, state.st_mtime_ns, state.st_size
    return None


def _stop_spare_engines() -> None:
    idle = [(one, one.child) for one in _engines.values() if one.child and not one.child.calls]
    for engine, child in idle[:-_MOST_IDLE]:
        child.stop()
        engine.child = None


def _settle(future: Future[Any], reply: object) -> None:
    if not future.set_running_or_notify_cancel():
        return
    if isinstance(reply, Exception):
        future.set_exception(reply)
    else:
        future.set_result(reply)


def _death(order: Order, cause: str) -> ReadResult | ReadError:
    failure = Outcome.INTERNAL_ERROR, f"the engine's process ended: {cause}"
    return ReadError(*failure) if order.url is None else ReadResult("", *failure, None)


@atexit.register
def _end_all() -> None:
    with _lock:
        _exiting.set()
        children = list(_children)
    for child in children:
        child.stop()
    for child in children:
        child.wait()


def _start_afresh() -> None:
    """A fork has the parent's connections, and none of the threads that serve them."""
    global _lock
    _lock = threading.RLock()
    for child in _children:
        child.disown()
    _children.clear()
    for engine in _engines.values():
        engine.child = None


os.register_at_fork(
    before=lambda: _lock.acquire(),
    after_in_parent=lambda: _lock.release(),
    after_in_child=_start_afresh,
)

"""Imports the modules named as its arguments, then runs each command that it is sent in a fork.

Its standard input is a socket. A request is four descriptors: a socket that brings the command
and takes back its process id and exit status, and the command's standard streams.
"""

import gc
import importlib
import os
import pickle
import runpy
import socket
import sys
import time
from contextlib import suppress


def next_command():
    """Returns only in a process that is to run one."""
    requests = socket.socket(fileno=os.dup(0))
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if not os.fork():
            requests.close()
            return fork_and_report(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    os._exit(0)


def fork_and_report(channel, *streams):
    with socket.socket(fileno=channel) as test, test.makefile("rb") as request:
        command = pickle.load(request)
        if not (child := os.fork()):
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            return command
        for stream in streams:
            os.close(stream)
        with suppress(OSError):
            test.sendall(child.to_bytes(4))
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            test.sendall(status.to_bytes(4, signed=True))
    os._exit(0)


def run(arguments, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.path.insert(0, os.getcwd())
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    gc.disable()
    for name in sys.argv[1:]:
        importlib.import_module(name)
    assert "readcrawl.settings" not in sys.modules, "it reads each command's own environment"
    gc.freeze()
    gc.enable()
    run(*next_command())

"""A real Slurm and a real Ray of one node, in namespaces that can reach nothing else."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

CPUS = 2
# When the first process of a PID namespace ends, the kernel ends all the others.
UNSHARE = ("unshare", "--net", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child")

_SLURM = """\
ClusterName=benchmark
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=0
NodeName=localhost NodeAddr=127.0.0.1 CPUs={cpus} RealMemory=16000
PartitionName=benchmark Nodes=ALL State=UP
"""


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.2)


def _require_isolation() -> None:
    if os.getpid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("Slurm and Ray start only in new namespaces, with nothing but loopback")


def isolate(folder: Path) -> None:
    """Prepares the namespaces that UNSHARE made."""
    _require_isolation()
    socket.sethostname("localhost")
    subprocess.check_call("ip link set lo up".split())
    # Slurm resolves addresses with AI_ADDRCONFIG, which does not count 127.0.0.1.
    subprocess.check_call("ip address add 127.0.0.2/8 dev lo".split())
    # No name is ever sent to a name server.
    (folder / "nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")
    subprocess.check_call(["mount", "--bind", folder / "nsswitch.conf", "/etc/nsswitch.conf"])
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("SLURM", "SBATCH", "RAY_")):
            del os.environ[name]
    # Ray writes its token under HOME.
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "READCRAWL_HOME"), str(folder)))


def _free_ports() -> tuple[int, int]:
    any_port = "127.0.0.1", 0
    with socket.create_server(any_port) as one, socket.create_server(any_port) as two:
        return one.getsockname()[1], two.getsockname()[1]


@contextmanager
def slurm(folder: Path) -> Iterator[None]:
    _require_isolation()
    config = folder / "slurm.conf"
    config.write_text(_SLURM.format(folder=folder, ports=_free_ports(), cpus=CPUS))
    subprocess.check_call(["mungekey", "--create", f"--keyfile={folder}/munge.key"])
    files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
    with ExitStack() as stack:
        variables = {"SLURM_CONF": str(config), "SBATCH_PARTITION": "benchmark"}
        stack.enter_context(patch.dict(os.environ, variables))
        log = stack.enter_context((folder / "daemons.log").open("w"))

        def start(*command: str) -> None:
            daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)

        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists, "munge")
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: subprocess.getoutput("sinfo -h -o %t") == "idle", "Slurm's node")
        yield


@contextmanager
def ray(folder: Path) -> Iterator[None]:
    _require_isolation()
    variables = {
        # Otherwise Ray probes a public address to learn its own.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_TMPDIR": str(folder),
    }
    with patch.dict(os.environ, variables):
        # Ray reads those variables when it is imported.
        import ray

        # The API server asks the clouds' metadata addresses, even without dashboard or statistics.
        # So does the search for a TPU.
        with patch("ray._private.node.Node.start_api_server"):
            cluster = ray.init(
                "local",
                num_cpus=CPUS,
                resources={"TPU": 0},
                object_store_memory=100 << 20,
                include_dashboard=False,
                log_to_driver=False,
            )
        os.environ["RAY_ADDRESS"] = cluster.address_info["gcs_address"]
        try:
            yield
        finally:
            ray.shutdown()

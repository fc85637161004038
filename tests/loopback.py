"""Runs a function where there is no network but loopback, since Ray would contact the outside."""

import fcntl
import os
import pkgutil
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

UNSHARE = ["unshare", "--map-root-user", "--net"]


def is_available():
    return bool(shutil.which("unshare")) and subprocess.run([*UNSHARE, "true"]).returncode == 0


def sealed(function, *arguments, timeout=240):
    """Calls `module:function` in a network namespace of its own."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")  # no cloud lookup
        env = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",  # nothing else is in there
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
            "RAY_worker_niceness": "0",  # or whatever else runs would starve the actors
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        command = [*UNSHARE, sys.executable, __file__, function, *map(str, arguments)]
        subprocess.run(command, env=env, check=True, timeout=timeout)


@contextmanager
def two_nodes():
    """A cluster with a CPU on each node, and a function that adds another such node."""
    from ray.cluster_utils import Cluster

    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    node = {"num_cpus": 1, "object_store_memory": 2**27}
    quick = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 500}
    head = {**node, "include_dashboard": False, "_system_config": quick}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    try:
        cluster.add_node(**node)
        yield cluster, lambda: cluster.add_node(**node, wait=False)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    os.sched_setaffinity(0, range(os.cpu_count()))  # a cluster on one core misses its heartbeats
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP
    with socket.socket() as control:
        fcntl.ioctl(control, set_flags, struct.pack("16sH22x", b"lo", up))
    pkgutil.resolve_name(sys.argv[1])(*sys.argv[2:])

"""What this machine has, and JAX's set-up on it."""

import os
from pathlib import Path

import jax
import psutil

_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def cores() -> int:
    """The cores that this process may use, which a scheduler may have limited."""
    if share := os.environ.get("EDDICT_CORES"):  # of a machine that a study's runs divide up
        return int(share)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def free_memory() -> int:
    """The bytes that this process could grow to, within its container's limit if it has one."""
    free = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    limit = _CGROUP_LIMIT.read_text().strip() if _CGROUP_LIMIT.exists() else "max"
    return free if limit == "max" else min(free, int(limit))


def accelerator_memory() -> int:
    """The bytes that JAX may use on its GPU; 0 on a CPU."""
    return (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit", 0)


def has_accelerator() -> bool:
    return jax.default_backend() != "cpu"


def device_name() -> str:
    return jax.local_devices()[0].device_kind


def cache_compilation() -> None:
    """Keeps compiled code between runs, unless the user has set JAX's cache up themselves."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        jax.config.update("jax_compilation_cache_dir", str(home / "eddict"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)

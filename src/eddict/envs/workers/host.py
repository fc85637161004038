"""A worker's share of a pool's environments, and the shared memory that they report in."""

import json
import mmap
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from eddict.envs import snapshots
from eddict.envs.spec import Simulator
from eddict.envs.workers.process import beat, seed_globals, starting


@dataclass(frozen=True)
class Assignment:
    """What a worker is told once, at its start."""

    simulator: Simulator
    truth: bool
    slot: np.dtype  # the record that each environment has in shared memory
    memory_fd: int
    groups: list[list[int]]  # this worker's environments in each group
    seeds: list[int]  # of all the pool's environments, for what their constructors draw

    @contextmanager
    def start(self) -> Iterator["Host"]:
        with ExitStack() as cleanup:
            yield Host(self, cleanup)


def map_slots(memory_fd: int, slot: np.dtype) -> np.ndarray:
    """[2, N] slots: each environment's present step, and the start of its next episode."""
    return np.frombuffer(mmap.mmap(memory_fd, 0), slot).reshape(2, -1)


class Host:
    """The environments of one worker. A pool calls its public methods."""

    def __init__(self, job: Assignment, cleanup: ExitStack) -> None:
        self._groups = job.groups
        self._slots = map_slots(job.memory_fd, job.slot)
        self._frames = self._slots["frame"]
        self._truths = {name: self._slots["truth"][name] for name in job.slot["truth"].names or ()}
        self._allowed = self._slots["allowed"] if job.slot["allowed"].itemsize else None
        self._envs: dict[int, Any] = {}
        for i in (i for group in job.groups for i in group):
            seed_globals(job.seeds[i])
            with starting():
                self._envs[i] = cleanup.enter_context(job.simulator.make(truth=job.truth))

    def seed(self, seeds: list[int]) -> None:
        for i in self._envs:
            seed_globals(seeds[i])
            with starting():
                self._prepare(i, seeds[i])

    def reset(self, group: int) -> None:
        now, upcoming = self._slots
        for i in self._chosen(group):
            if not upcoming["ready"][i]:
                self._prepare(i)
            now[i], upcoming["ready"][i] = upcoming[i], False

    def step(self, group: int) -> None:
        now = self._slots[0]
        actions, rewards = now["action"].tolist(), now["reward"]
        terminated, truncated = now["terminated"], now["truncated"]
        for i in self._chosen(group):
            frame, rewards[i], is_over, is_cut, info = self._envs[i].step(actions[i])
            terminated[i], truncated[i] = is_over, is_cut
            self._show(0, i, frame, info)
            if is_over or is_cut:
                self._prepare(i)  # now, while other work is queued and nobody waits for it

    def save(self) -> dict[str, Any]:
        states: dict[str, Any] = {}
        for i, env in self._envs.items():
            rng = json.dumps(env.np_random.bit_generator.state, default=np.ndarray.tolist)
            states[str(i)] = {"rng": rng, "own": env.save_state()}
            beat()
        shared = random.getstate(), np.random.get_state()  # noqa: NPY002
        states[str(min(self._envs))]["globals"] = snapshots.pack(shared)
        return states

    def load(self, states: dict[str, Any]) -> None:
        for i, env in self._envs.items():
            env.np_random.bit_generator.state = json.loads(states[str(i)]["rng"])
            env.load_state(states[str(i)]["own"])
            beat()
        if shared := states[str(min(self._envs))].get("globals"):
            python, numpy = snapshots.unpack(shared)
            random.setstate(python)
            np.random.set_state(numpy)  # noqa: NPY002

    def _chosen(self, group: int) -> list[int]:
        chosen = self._slots["chosen"][0].tolist()
        return [i for i in self._groups[group] if chosen[i]]

    def _prepare(self, i: int, seed: int | None = None) -> None:
        self._show(1, i, *self._envs[i].reset(seed=seed))
        self._slots["ready"][1, i] = True

    def _show(self, row: int, i: int, frame: np.ndarray, info: dict[str, Any]) -> None:
        self._frames[row, i] = frame.reshape(self._frames.shape[2:])
        for name, column in self._truths.items():
            column[row, i] = info[name]
        if self._allowed is not None:
            self._allowed[row, i] = info.get("allowed", True)
        beat()

"""Many environments, stepped by worker processes through shared memory.

The environments form two groups. While the workers step one, the caller chooses actions for the
other, so neither side waits.
"""

import logging
import tempfile
import time
from typing import Any

import numpy as np

from eddict.envs.spec import EnvSpec
from eddict.envs.workers.host import Assignment, map_slots
from eddict.envs.workers.link import CLOSING_SECONDS, Link, WorkerLostError
from eddict.errors import RunError

EMULATOR_TIMEOUT = 5.0  # seconds: our own Atari is never slow
MAX_LOSSES = 5  # of one worker in quick succession; then replacing it is no cure
_RECOVERED = 100  # steps after which a loss is forgotten

logger = logging.getLogger(__name__)


def _slot(spec: EnvSpec, truth: bool) -> np.dtype:
    truths = [
        ("cells", np.int64, (spec.action_repeat,)),
        ("position", np.float32, (spec.simulator.position_size,)),
    ]
    action = spec.spaces.no_actions()
    return np.dtype(
        [
            ("frame", spec.spaces.dtype, spec.spaces.frame_shape),
            ("truth", truths if truth else []),
            ("chosen", np.bool_),  # for the step or the reset that comes next
            ("action", action.dtype, action.shape),
            ("reward", np.float32),
            ("terminated", np.bool_),
            ("truncated", np.bool_),
            ("ready", np.bool_),  # of an episode's start: it has not been played yet
            ("allowed", np.bool_, (spec.spaces.num_actions * spec.spaces.has_action_mask,)),
        ],
        align=True,
    )


class Pool:
    """Start a `reset` or a `step` in a group, do something else, then `wait` for its slots.

    A worker that dies or hangs is replaced. Its environments are then `lost`: their slots mean
    nothing, and they take no step until they are reset.
    """

    def __init__(
        self,
        spec: EnvSpec,
        seeds: list[int],
        workers: int,
        truth: bool,
        used: np.ndarray | bool = True,
    ) -> None:
        """Builds only the environments that the [N] mask `used` selects. Never choose another."""
        simulator, n = spec.simulator, len(seeds)
        built = np.flatnonzero(np.broadcast_to(used, n)).tolist()
        workers = min(workers, len(built))
        middle = (n + 1) // 2
        self.groups = [slice(0, middle), slice(middle, n)][:n]
        self.truth = truth and simulator.position_size > 0
        self.lost = np.zeros(n, bool)
        self._can_save, self._seeds = simulator.can_save, seeds
        self._seedings = 0  # so that environments which start again do not repeat themselves
        self._steps = 0
        self._losses: list[list[int]] = [[] for _ in range(workers)]  # steps, by worker
        self._awaited: list[set[int]] = [set() for _ in range(workers)]  # groups, by worker
        self._links: list[Link] = []

        slot = _slot(spec, self.truth)
        self._memory = tempfile.TemporaryFile()  # noqa: SIM115  (replacements need it too)
        self._memory.truncate(2 * n * slot.itemsize)
        self._slots = map_slots(self._memory.fileno(), slot)
        self._timeout = spec.settings.env_timeout or EMULATOR_TIMEOUT * (spec.family == "atari")
        self._jobs: list[Assignment] = []
        try:
            for rank in range(workers):
                share = [[i for i in built[rank::workers] if i in range(n)[g]] for g in self.groups]
                job = Assignment(simulator, self.truth, slot, self._memory.fileno(), share, seeds)
                self._jobs.append(job)
                self._links.append(self._start(rank))
            self._call_all("seed", seeds)
        except BaseException:
            self.close()
            raise

    def reset(self, group: int, chosen: np.ndarray) -> None:
        """Starts a new episode in the group's environments that the mask has `chosen`."""
        self.lost[self.groups[group]] &= ~chosen
        self._send("reset", group, chosen)

    def step(self, group: int, actions: np.ndarray, chosen: np.ndarray) -> None:
        self._slots["action"][0, self.groups[group]] = actions
        self._send("step", group, chosen & ~self.lost[self.groups[group]])

    def wait(self, group: int) -> np.ndarray:
        """The group's slots, valid until its next start. Wait for groups in that order."""
        self._steps += 1
        for rank, awaited in enumerate(self._awaited):
            if group in awaited:
                self._answer(rank)
                awaited.discard(group)
        return self._slots[0, self.groups[group]]

    def state(self) -> dict[str, Any]:
        """Of the environments too, if they can be saved and none has failed in a step."""
        state: dict[str, Any] = {"seedings": self._seedings}
        if self._can_save and not any(self._awaited):
            shares = self._call_all("save")
            if None not in shares:
                state["envs"] = {i: env for share in shares for i, env in share.items()}
                state |= {
                    "slots": {n: c.copy() for n, c in self._columns().items()},
                    "lost": self.lost,
                }
        return state

    def restore(self, state: dict[str, Any]) -> None:
        self._seedings = state["seedings"]
        if "envs" in state:
            for name, column in self._columns().items():
                column[:] = state["slots"][name]
            self.lost[:] = state["lost"]
            self._call_all("load", state["envs"])
        else:
            self.lost[:] = True
            self._call_all("seed", self._new_seeds())

    def close(self) -> None:
        for link in self._links:
            link.hang_up()
        deadline = time.monotonic() + CLOSING_SECONDS
        for link in self._links:
            link.close(deadline - time.monotonic())
        self._memory.close()

    def _send(self, method: str, group: int, chosen: np.ndarray) -> None:
        self._slots["chosen"][0, self.groups[group]] = chosen
        for link, awaited in zip(self._links, self._awaited, strict=True):
            link.call(method, group)
            awaited.add(group)

    def _columns(self) -> dict[str, np.ndarray]:
        """What the slots hold that outlasts a step."""
        truths = self._slots["truth"]
        columns = {name: self._slots[name] for name in ("frame", "ready", "allowed")}
        return columns | {name: truths[name] for name in truths.dtype.names or ()}

    def _start(self, rank: int) -> Link:
        return Link(self._jobs[rank].start, self._timeout, [self._memory.fileno()])

    def _new_seeds(self) -> list[int]:
        self._seedings += 1
        return [seed ^ self._seedings for seed in self._seeds]

    def _call_all(self, method: str, *arguments: object) -> list[Any]:
        for link in self._links:
            link.call(method, *arguments)
        return [self._answer(rank) for rank in range(len(self._links))]

    def _answer(self, rank: int) -> Any:
        """None, if the worker had to be replaced."""
        link = self._links[rank]
        try:
            return link.answer()
        except WorkerLostError as loss:
            link.close()
            self._replace(rank, loss)
            return None

    def _replace(self, rank: int, loss: WorkerLostError) -> None:
        losses = self._losses[rank]
        if losses and self._steps - losses[-1] > _RECOVERED:
            losses.clear()
        losses.append(self._steps)
        if len(losses) >= MAX_LOSSES:
            raise RunError(f"{loss}, and so did those before it") from None
        logger.warning("Episodes restart in a new worker: %s.", loss)
        link = self._links[rank] = self._start(rank)
        self._awaited[rank].clear()
        self.lost[[i for group in self._jobs[rank].groups for i in group]] = True
        link.call("seed", self._new_seeds())
        self._answer(rank)

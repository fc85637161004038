"""What an evaluation keeps of the states that it meets: their codes, places and frames."""

import jax
import numpy as np

from eddict.acting.driver import Rollout
from eddict.acting.evaluation import Map, Options, Snapshots, Track
from eddict.envs.screens import room_of
from eddict.envs.spec import EnvSpec, GroundTruth

SNAPSHOTS = 600
SNAPSHOT_PERIOD = 4  # neighbouring steps look alike


def join[Columns: (Map, Options, Snapshots, Track)](pieces: list[Columns]) -> Columns | None:
    return jax.tree.map(lambda *xs: np.concatenate(xs), *pieces) if pieces else None


class Recorder:
    """Watches the environments that the [N] mask `watched` selects."""

    def __init__(self, spec: EnvSpec, watched: np.ndarray, rng: np.random.Generator) -> None:
        self._spec, self._watched, self._rng = spec, watched, rng
        self._maps: list[Map] = []
        self._tracks: list[Track] = []
        self._starts: Track | None = None  # of each environment's running episode
        self._snapshots: list[Snapshots] = []
        # Each snapshot draws a ticket and the lowest are kept, so memory stays bounded.
        self._tickets = np.empty(0)
        self._lottery = np.random.default_rng(0)

    def add(self, rollout: Rollout) -> None:
        truth, codes = rollout.truth, rollout.codes
        seen = rollout.unroll.valid & self._watched[:, None]
        room = np.zeros((len(seen), seen.shape[1] + 1), np.int64)
        if truth is not None:
            room = room_of(self._spec, truth.cells[..., -1])
            self._tracks.append(Track(truth.position[:, 1:][seen], room[:, 1:][seen]))
            distance = self._distance(Track(truth.position, room), np.asarray(rollout.unroll.first))
        if self._spec.scatter:
            return
        if truth is not None and codes is not None:
            # Neighbouring steps are nearly the same state, so hold out whole options.
            fit = np.broadcast_to(self._rng.random((len(seen), 1)) < 0.5, room.shape)
            columns = (codes, truth.position, truth.distractor, fit, distance)
            self._maps.append(Map._make(column[:, 1:][seen] for column in columns))
        frames = np.asarray(rollout.unroll.frames)[:, self._spec.spaces.stack - 1 :]
        shots = Snapshots(frames, np.zeros((*room.shape, 0)) if codes is None else codes, room)
        chosen = seen & (np.arange(seen.shape[1]) % SNAPSHOT_PERIOD == 0)
        self._enter(Snapshots._make(column[:, 1:][chosen] for column in shots))

    def scatter(self, frames: np.ndarray, truth: GroundTruth, codes: np.ndarray | None) -> None:
        """A built-in world's map is judged everywhere, not only where the agent likes to go."""
        n = len(frames)
        self._enter(
            Snapshots(frames, np.zeros((n, 0)) if codes is None else codes, np.zeros(n, np.int64))
        )
        if codes is not None:
            starts = self._starts.position if self._starts else np.full(1, np.nan)
            start = starts[0] if np.all(starts == starts[0]) else np.nan
            distance = np.linalg.norm(truth.position - start, axis=-1)
            fit = np.arange(n) % 2 == 0
            self._maps.append(Map(codes, truth.position, truth.distractor, fit, distance))

    def map(self) -> Map | None:
        return join(self._maps)

    def track(self) -> Track | None:
        return join(self._tracks)

    def snapshots(self) -> Snapshots | None:
        """In random order. Every room that a snapshot was taken in has at least one."""
        self._thin()
        return join(self._snapshots)

    def _distance(self, places: Track, restart: np.ndarray) -> np.ndarray:
        """[N, T + 1] places -> how far each is from its episode's first, if in the same room."""
        if self._starts is None:  # environments that never play take the place of one that does
            self._starts = Track._make(c[[restart.argmax()] * len(c), :1] for c in places)
        for first, column in zip(self._starts, places, strict=True):
            first[restart] = column[restart, :1]
        distance = np.linalg.norm(places.position - self._starts.position, axis=-1)
        return np.where(places.room == self._starts.room, distance, np.nan)

    def _enter(self, shots: Snapshots) -> None:
        self._snapshots.append(shots)
        self._tickets = np.append(self._tickets, self._lottery.random(len(shots.room)))
        if len(self._tickets) > 3 * SNAPSHOTS:
            self._thin()

    def _thin(self) -> None:
        if (shots := join(self._snapshots)) is None:
            return
        order = np.argsort(self._tickets)
        keep = np.arange(len(order)) < SNAPSHOTS
        keep[np.unique(shots.room[order], return_index=True)[1]] = True
        self._snapshots = [Snapshots._make(column[order[keep]] for column in shots)]
        self._tickets = self._tickets[order[keep]]

"""What stopping a run costs. Run it when nothing else is running."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
from common import header, main, row, spread, train

from eddict.envs.atari.positions import POSITION_BYTES
from eddict.learning.packing import pack
from eddict.learning.replay import unroll_bytes
from eddict.store.folder import RunFolder
from eddict.training.actors import LocalActor, Parameters
from eddict.training.configure import configure

KILLS = 50
GAME = "--env seaquest --obs ram --sticky-actions 0.25 --eval-episodes 1"


def _start(flags: str, folder: RunFolder) -> psutil.Popen:
    """Returns once it trains."""
    events = {path: path.stat().st_mtime_ns for path in folder.tensorboard.glob("*")}
    command = [sys.executable, "-m", "eddict", "train", *flags.split(), "--out", folder.path]
    run = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    while events == {path: path.stat().st_mtime_ns for path in folder.tensorboard.glob("*")}:
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.005)
    return run


def _outcome(folder: RunFolder) -> tuple[bytes, list[int]]:
    frames = [json.loads(line)["frames"] for line in folder.metrics.read_text().splitlines()]
    return (folder.agent / "weights.safetensors").read_bytes(), frames


def _survivors(processes: list[psutil.Process]) -> int:
    alive = 0
    for process in psutil.wait_procs(processes, timeout=2)[1]:
        with suppress(psutil.NoSuchProcess):
            alive += process.status() != psutil.STATUS_ZOMBIE
    return alive


def kills() -> None:
    """`kill -9` at random moments, with a checkpoint after every round so that some hit one."""
    flags = f"{GAME} --envs 4 --batch-size 4 --width 32 --frames 200k --log-every 1k --eval-every 0"
    rng, during_saves, workers = np.random.default_rng(0), 0, []
    with tempfile.TemporaryDirectory() as home:
        killed, whole = RunFolder(Path(home, "killed")), RunFolder(Path(home, "whole"))
        for _ in range(KILLS):
            run = _start(f"{flags} --checkpoint-minutes 1e-9", killed)
            workers += run.children()
            time.sleep(rng.uniform(0, 0.4))
            run.kill()
            run.wait()
            during_saves += any(killed.checkpoints.rglob(".*"))
        for folder in (killed, whole):
            assert _start(flags, folder).wait() == 0
        header("Kills", "That left a save half done", "Processes left", "Same weights and lines")
        row(KILLS, during_saves, _survivors(workers), _outcome(killed) == _outcome(whole))


def signals() -> None:
    header("Run", "Seconds to exit on SIGTERM", "On Ctrl-C")
    for flags in ("--frames 1B", "--env seaquest", "--env seaquest --preset paper"):
        seconds = []
        for number in (signal.SIGTERM, signal.SIGINT):
            with tempfile.TemporaryDirectory() as out:
                run = _start(flags, RunFolder(Path(out)))
                time.sleep(5)
                start = time.perf_counter()
                run.send_signal(number)
                run.wait()
                seconds.append(f"{time.perf_counter() - start:.1f}")
        row(f"`{flags}`", *seconds)


def cost() -> None:
    header("Run", "Checkpoints' share of training time")
    games = "--env seaquest --minutes 0.3 --eval-episodes 1 --obs"
    for flags in ("--env u_maze", "--env u_maze --frames 5M", f"{games} ram", f"{games} pixels"):
        run = train(flags)
        row(f"`{flags}`", f"{run['checkpoint_seconds'] / run['train_seconds']:.1%}")


def size() -> None:
    """Of an unroll in replay, over 400 of them with held random actions."""
    header("Game", "Pixels, bytes", "Largest", "GB for 10⁶", "RAM, as sent between nodes")
    for game in list(POSITION_BYTES)[:6]:
        sizes = {}
        for obs in ("pixels", "ram"):
            config = configure({"env": game, "obs": obs, "method": "random_held", "envs": 8})
            parameters = Parameters({}, 0)
            layout = configure({"env": game, "obs": obs}).policy.layout()
            rest = unroll_bytes(layout._replace(frames=None))
            with closing(LocalActor(config, parameters)) as actor:
                unrolls = (pack(actor.collect(parameters)[0].unroll) for _ in range(50))
                sizes[obs] = [rest + sys.getsizeof(x) for u in unrolls for x in u.frames]
        pixels = sizes["pixels"]
        cells = (np.mean(pixels), max(pixels), np.mean(pixels) / 1000, np.mean(sizes["ram"]))
        row(game, *(spread([cell], int(cell < 100)) for cell in cells))


if __name__ == "__main__":
    main(kills, signals, cost, size)

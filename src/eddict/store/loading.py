"""Opening the agent that a folder holds."""

import os
from contextlib import suppress
from dataclasses import replace

from eddict import exploring
from eddict.agent import Agent
from eddict.errors import UsageError
from eddict.exploring.explorer import Explorer
from eddict.learning.method import Method
from eddict.store import pretrained
from eddict.store.agent_files import load_agent
from eddict.store.folder import DESCRIPTION, RunFolder


def load(
    path: str | os.PathLike[str],
    method: str | type[Method] | None = None,
    explore: str | type[Explorer] | None = None,
) -> Agent:
    """The agent of a run, of an unfinished run's newest checkpoint, or of an agent's own folder.

    `pretrained/NAME` is the package's own copy, unless such a folder exists.
    It needs no environment and no GPU, and imports nothing that the folder names: a `method`
    of your own must be given again, and so must an explorer, here or where it is used.
    """
    run = RunFolder(pretrained.locate(path))
    finished = run.read_manifest().result_frames
    checkpoints = [c for c in run.saved_checkpoints() if int(c.name) == finished or not finished]
    episodes = Agent.eval_episodes
    with suppress(OSError, UsageError):
        episodes = run.read_config().get("eval_episodes", episodes)
    for folder in (run.agent, *reversed(checkpoints), run.path):
        if (folder / DESCRIPTION).exists():
            agent = load_agent(folder, method, episodes)
            for file, problem in run.damage().items() if folder == run.agent else ():
                if file.parent == folder:
                    raise UsageError(f"cannot load {folder}: {file.name} {problem}")
            return replace(agent, own_explorer=exploring.find(explore)[1]) if explore else agent
    reason = "has no saved agent" if run.path.exists() else "does not exist"
    raise UsageError(f"{run.path} {reason}; give the folder of a run")

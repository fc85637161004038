"""Opening the agent that a folder holds."""

import os
from pathlib import Path

from eddict.agent import Agent
from eddict.errors import UsageError
from eddict.learning.method import Method
from eddict.runs.agent_files import DESCRIPTION, load_agent
from eddict.runs.folder import RunFolder


def load(path: str | os.PathLike[str], method: str | type[Method] | None = None) -> Agent:
    """The agent of a run, of an unfinished run's newest checkpoint, or of an agent's own folder.

    It needs no environment and no GPU, and imports nothing that the folder names: a `method`
    of your own must be given again.
    """
    run = RunFolder(Path(path).expanduser())
    run.read_defaults()  # refuses a newer format
    for folder in (run.agent, *reversed(run.saved_checkpoints()), run.path):
        if (folder / DESCRIPTION).exists():
            return load_agent(folder, method)
    reason = "has no saved agent" if run.path.exists() else "does not exist"
    raise UsageError(f"{run.path} {reason}; give the folder of a run")

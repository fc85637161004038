"""What a finished run keeps of its final evaluation, for reports to draw from."""

import numpy as np
import safetensors.numpy

from eddict.acting.evaluation import Evaluation, Map
from eddict.agent import Agent
from eddict.envs.spec import EnvSpec
from eddict.runs.disk import write_whole
from eddict.runs.folder import RunFolder

KEPT_CODES = 5000


def save_exhibits(folder: RunFolder, agent: Agent, spec: EnvSpec, result: Evaluation) -> None:
    if (states := result.map) is not None:
        rows = np.random.default_rng(0).permutation(len(states.codes))[:KEPT_CODES]
        columns = {name: column[rows] for name, column in states._asdict().items()}
        write_whole(folder.codes, safetensors.numpy.save(columns))


def read_codes(folder: RunFolder) -> Map | None:
    return Map(**safetensors.numpy.load_file(folder.codes)) if folder.codes.exists() else None

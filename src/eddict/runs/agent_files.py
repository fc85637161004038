"""An agent on disk: a folder with `agent.json` and `weights.safetensors`. Neither can run code."""

import dataclasses
import json
from pathlib import Path

import jax
import safetensors
import safetensors.numpy
from flax.traverse_util import flatten_dict, unflatten_dict

from eddict import methods
from eddict.acting.policy import Policy
from eddict.agent import Agent
from eddict.envs.spec import EnvSettings, Spaces
from eddict.errors import UsageError
from eddict.learning.network import Network, NetworkSettings
from eddict.settings import read

FORMAT = 1
DESCRIPTION = "agent.json"
WEIGHTS = "weights.safetensors"


def save_agent(agent: Agent, folder: Path) -> None:
    """Writes a new folder, which appears whole or not at all."""
    network = agent.policy.network
    description = {
        "format": FORMAT,
        "method": agent.method,
        "seed": agent.seed,
        "frames": agent.frames,
        "option_steps": agent.policy.steps,
        "method_settings": dataclasses.asdict(network.method),
        "network": dataclasses.asdict(network.settings),
        "env": dataclasses.asdict(agent.env),
        "spaces": dataclasses.asdict(network.spaces),
    }
    draft = folder.with_name(f".{folder.name}.partial")
    draft.mkdir(parents=True, exist_ok=True)
    (draft / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
    arrays = flatten_dict(jax.device_get(agent.weights), sep="/")
    (draft / WEIGHTS).write_bytes(safetensors.numpy.save(arrays))
    draft.rename(folder)


def load_agent(folder: Path) -> Agent:
    try:
        saved = json.loads((folder / DESCRIPTION).read_bytes())
        if saved["format"] > FORMAT:
            raise UsageError(f"it has format {saved['format']}, so it needs a newer eddict")
        spaces = saved["spaces"] | {"frame_shape": tuple(saved["spaces"]["frame_shape"])}
        network = Network(
            read(NetworkSettings, saved["network"]),
            read(methods.find(saved["method"]), saved["method_settings"]),
            Spaces(**spaces),
        )
        arrays = safetensors.numpy.load((folder / WEIGHTS).read_bytes())
        return Agent(
            saved["method"],
            read(EnvSettings, saved["env"]),
            saved["seed"],
            saved["frames"],
            Policy(network, saved["option_steps"]),
            jax.device_put(unflatten_dict(arrays, sep="/")),
        )
    except KeyError as error:
        raise UsageError(f"cannot load {folder}: {DESCRIPTION} lacks {error}") from None
    except (OSError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise UsageError(f"cannot load {folder}: {error}") from None

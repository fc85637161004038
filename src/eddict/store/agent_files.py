"""An agent on disk: a folder of JSON and safetensors, neither of which can run code."""

import dataclasses
import hashlib
import json
import math
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from flax.errors import FlaxError
from flax.traverse_util import flatten_dict, unflatten_dict

from eddict import exploring, methods, user_code
from eddict.acting.actor import ActorSettings
from eddict.acting.policy import Policy, PolicyInput
from eddict.agent import EPISODES, SEED, Agent
from eddict.envs.actions import MAX_ACTIONS
from eddict.envs.interface import Interface
from eddict.envs.observations import MAX_FRAME_SIZE
from eddict.envs.spec import EnvSettings, Spaces
from eddict.errors import UsageError
from eddict.exploring.code_graph import MAX_NODES, CodeGraph
from eddict.learning.learners import LEARNERS
from eddict.learning.method import Method
from eddict.learning.network import Network, Weights
from eddict.learning.parts import NetworkSettings
from eddict.settings import Setting, describe, read
from eddict.store import migrations
from eddict.store.checksums import is_intact
from eddict.store.disk import write_together
from eddict.store.folder import DESCRIPTION, GRAPH, WEIGHTS

FORMAT = 3
_LIMITS = {
    **{name: describe(ActorSettings)[name] for name in ("option_steps", "explore")},
    "frames": Setting("frames", int, "", 0),
    "seed": SEED,
    "eval_episodes": EPISODES,
}


def write_agent(agent: Agent, folder: Path) -> None:
    files = {WEIGHTS: safetensors.numpy.save(flatten_dict(jax.device_get(agent.weights), sep="/"))}
    if agent.graph is not None:
        files[GRAPH] = safetensors.numpy.save(
            {k: v.copy() for k, v in agent.graph._asdict().items() if v is not None}
        )
    network = agent.policy.network
    description = {
        "format": FORMAT,
        "method": agent.method,
        "seed": agent.seed,
        "frames": agent.frames,
        "explore": agent.explore,
        "eval_episodes": agent.eval_episodes,
        "option_steps": agent.policy.steps,
        "method_settings": dataclasses.asdict(network.method),
        "learner": {kind: name for name, kind in LEARNERS.items()}[type(network.learner)],
        "learner_settings": dataclasses.asdict(network.learner),
        "network": dataclasses.asdict(network.settings),
        "env": dataclasses.asdict(agent.env),
        "spaces": dataclasses.asdict(network.spaces),
        "interface": dataclasses.asdict(agent.interface),
        "checksums": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
    }
    files[DESCRIPTION] = json.dumps(description, indent=2).encode() + b"\n"
    folder.mkdir(exist_ok=True)
    write_together({folder / name: data for name, data in files.items()})


def load_agent(folder: Path, method: str | type[Method] | None, eval_episodes: int) -> Agent:
    """`eval_episodes` is for an agent that did not record its own."""
    try:
        saved = json.loads((folder / DESCRIPTION).read_bytes())
        if saved["format"] > FORMAT:
            raise UsageError(f"it has format {saved['format']}, so it needs a newer eddict")
        saved = migrations.upgrade_agent({"eval_episodes": eval_episodes, **saved})
        if method is None:
            user_code.refuse_saved({"method": saved["method"]}, given={})
        name, kind = methods.find(method or saved["method"])
        if name.rpartition(":")[2] != saved["method"].rpartition(":")[2]:
            raise UsageError(f"its method is {saved['method']}, not {name}")
        for file in filter(saved.get("checksums", {}).__contains__, (WEIGHTS, GRAPH)):
            if not is_intact(folder / file, saved["checksums"][file]):
                raise UsageError(f"{file} is damaged: it fails its checksum")
        numbers = {name: limits.read(saved[name]) for name, limits in _LIMITS.items()}
        if not user_code.is_code(numbers["explore"]):
            exploring.find(numbers["explore"])
        interface = msgspec.convert(saved["interface"], Interface)
        network = Network(
            read(NetworkSettings, saved["network"]),
            read(kind, saved["method_settings"]),
            read(LEARNERS[saved["learner"]], saved["learner_settings"]),
            _spaces(saved["spaces"], interface),
        )
        policy = Policy(network, numbers.pop("option_steps"))
        weights = unflatten_dict(safetensors.numpy.load((folder / WEIGHTS).read_bytes()), sep="/")
        weights = jax.tree.map(lambda x: x.astype("f") if x.dtype == np.float16 else x, weights)
        _check_fit(policy, weights)
        return Agent(
            method=saved["method"],
            env=read(EnvSettings, saved["env"]),
            interface=interface,
            policy=policy,
            weights=jax.device_put(weights),
            graph=_graph(folder / GRAPH, network.spaces) if (folder / GRAPH).exists() else None,
            **numbers,
        )
    except KeyError as error:
        raise UsageError(f"cannot load {folder}: {DESCRIPTION} lacks {error}") from None
    except (AttributeError, OSError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise UsageError(f"cannot load {folder}: {error}") from None


def _spaces(saved: dict[str, Any], interface: Interface) -> Spaces:
    spaces, actions = msgspec.convert(saved, Spaces), interface.actions
    size = spaces.stack * spaces.frame_size
    if not (0 < size <= MAX_FRAME_SIZE and 0 < spaces.num_actions <= MAX_ACTIONS):
        raise ValueError(f"its spaces exceed {MAX_FRAME_SIZE:,} numbers or {MAX_ACTIONS:,} actions")
    counts = {spaces.num_actions, actions.count, len(actions.table) or actions.count}
    if size != math.prod(interface.observations.shape) or len(counts) > 1:
        raise ValueError("its spaces and its interface disagree")
    return spaces


def _check_fit(policy: Policy, weights: Weights) -> None:
    """Traces one step, which allocates nothing however large the settings say that it is."""
    method, spaces = policy.network.method, policy.network.spaces

    def step(weights: Weights) -> Any:
        frames = jnp.zeros((1, spaces.stack, *spaces.frame_shape), spaces.dtype)
        given = PolicyInput(method.draw(np.random.default_rng(0), 1), True, 0)
        return policy.decide(weights, method.memory(1), frames, given)

    try:
        jax.eval_shape(step, weights)
    except (FlaxError, TypeError) as error:
        problem = str(error).partition(" (https:")[0]
        raise ValueError(
            f"its weights do not fit the width and other settings in {DESCRIPTION}: {problem}"
        ) from None


def _graph(file: Path, spaces: Spaces) -> CodeGraph:
    graph = CodeGraph(**migrations.upgrade_graph(safetensors.numpy.load_file(file)))
    (n, dim), m, (k, c) = graph.nodes.shape, len(graph.edges), graph.contexts.shape
    shapes = [(n, dim), (n,), (n,), (n,), (k, c), (c,), (), (), (m, 2), (m,), (m,), (m, dim)]
    indices = (graph.edges, n), (graph.context_of, k), (graph.context_entries, spaces.frame_size)
    fits = [np.shape(x) for x in graph[:-1]] == shapes and n <= MAX_NODES
    if not (fits and all(np.all((index >= 0) & (index < size)) for index, size in indices)):
        raise ValueError(f"{GRAPH} is damaged: its nodes and edges do not match")
    return graph

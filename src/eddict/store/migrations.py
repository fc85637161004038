"""What earlier versions saved, read as this one would have written it. It loads no JAX on import.

Nothing else knows of earlier versions. A saved run or agent that lacks a setting gets the default
of its dataclass, which must be the earlier behaviour.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from eddict.envs.spec import EnvSpec

Settings = Mapping[str, Any]
State = dict[str, Any]
FIRST_PAGE_MARK = b"\ndl { columns: 20rem; column-gap: 3rem }"  # 0.1.0's reports have no other
RENAMED = {
    "survey": "warm_up",
    "senses": "egocentric",
    "caution": "risk_weight",
    "drive": "lifelong_bonus",
    "wanderlust": "episodic_bonus",
    "inertia": "momentum_bonus",
    "restlessness": "random_action_bonus",
    "haste": "option_discount_rate",
    "roughness": "sine_frequency",
}
# What a run that was saved without one of these settings did.
ADDED: dict[str, object] = {
    **{"predictor": "dense", "inverse_share": 0.5, "squared_miss": True, "hindsight": 0.0},
    **{"lasting_goal": False, "offset_stretch": 1.0, "skill_persistence": 0.0, "max_stalls": 0},
    **{"risk_penalty": 0.0, "code_inputs": "", "log_error": False, "frame_stack": 1},
    **{"time_limit": 0, "success_share": 0.0, "holds": 5},
}
# Defaults that have changed since 0.1.0, which recorded none.
FIRST_DEFAULTS = {"explore": "frontier", "replay_size": 8192, "envs": 16}
# Up to 0.3.0, `eddict` had the settings of `scout` too, and with a `survey` above 0 it was `scout`.
_SCOUT_ONLY = {
    *("survey", "senses", "caution", "control_discount"),
    *("drive", "wanderlust", "inertia", "restlessness"),
}
_PREDICTOR_ONLY = {"slowness", "centring"}
_SELDOM_SET = {  # by hand, but written by every version
    *("adam_epsilon", "averaging", "cell_size", "distractor", "epsilon_exponent", "goal"),
    *("head_depth", "log_every", "memory", "precision", "replay_on", "weight_period", "workers"),
}


def rename(settings: Settings) -> dict[str, Any]:
    return {RENAMED.get(name, name): value for name, value in settings.items()}


def upgrade_config(config: Settings) -> dict[str, Any]:
    """The settings in a run's `config.toml`."""
    config = {"learner": "q_lambda", **config}
    if not (algorithm := _algorithm(config)):
        return rename(config)
    key = "method" if config["method"] == "eddict" else "guide_method"
    return _without_foreign(config, algorithm) | {key: algorithm}


def upgrade_defaults(defaults: Settings, config: Settings) -> dict[str, Any]:
    """The defaults in a run's `run.json`, given its `config.toml` as that was saved."""
    defaults = {"learner": "q_lambda", **defaults}
    if not (algorithm := _algorithm(config)):
        return rename(defaults)
    kept = _without_foreign(defaults, algorithm)
    if config["method"] == "task_eddict":
        return kept | {"guide_method": algorithm}
    return kept | {"subject": re.sub("^eddict", algorithm, str(kept.get("subject", "")))}


def upgrade_agent(description: Settings) -> dict[str, Any]:
    """The contents of an `agent.json`."""
    if description["format"] > 1:
        return dict(description)
    settings = upgrade_config({**description["method_settings"], "method": description["method"]})
    own = {**description["network"], "action_entropy": description["temperature"]}
    learner = {"learner": "q_lambda", "learner_settings": own}
    return {**description, **learner, "method": settings.pop("method"), "method_settings": settings}


def upgrade_graph(graph: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The contents of a `graph.safetensors`. Up to format 2, it had only the moves made."""
    if "radius" in graph:
        return graph
    made, (n, dim) = graph["edges"], graph["nodes"].shape
    edges, firsts = np.unique(np.vstack([made, made[:, ::-1]]), return_index=True, axis=0)
    counts = np.append(graph["counts"], 0 * graph["counts"])[firsts].astype(np.float32)
    zeros = np.zeros(n, np.int32)
    return graph | {
        **{"ids": np.arange(n, dtype=np.int32), "visits": zeros + 1, "context_of": zeros},
        **{"contexts": np.zeros((1, 0), np.float32), "context_entries": zeros[:0]},
        **{"radius": np.array(0.1, np.float32), "jump": np.array(0.3, np.float32)},
        **{"edges": edges, "counts": counts},
        **{"failures": 0 * counts, "headings": np.zeros((len(edges), dim), np.float32)},
    }


def upgrade_codes(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The contents of a `codes.safetensors`."""
    return {"distance": np.full(len(columns["codes"]), np.nan), **columns}


def upgrade_rows(rows: State, spec: "EnvSpec") -> State:
    """A chunk of replay."""
    if rows.get("allowed") is not None or not spec.spaces.has_action_mask:
        return {"allowed": None, **rows}
    count, steps = rows["valid"].shape
    return rows | {"allowed": np.ones((count, steps + 1, spec.spaces.num_actions), bool)}


def upgrade_state(checkpoint: State, spec: "EnvSpec") -> State:
    """The run's state in a checkpoint."""
    run, version = checkpoint["run"], checkpoint.get("format", 1)
    if version < 2:
        run = _upgrade_first(run, spec)
    if version < 3:
        _upgrade_second(run["trainer"])
    return run


def _upgrade_second(trainer: State) -> None:
    """From format 2 to format 3."""
    from eddict.envs.spec import ROOMS

    trainer["rooms"] = np.zeros(ROOMS, bool)
    for learner in filter(None, (trainer["own"], trainer["guide"])):
        learner |= dict.fromkeys(["graph", "successes"])


def _upgrade_first(run: State, spec: "EnvSpec") -> State:
    """From format 1 to format 2."""
    from eddict.stateful import dump, parse

    run = {"id": None, "checksum": None, **run}
    trainer, judge = run["trainer"], run["monitor"].pop("judge")
    trainer["parameters"] = trainer.pop("release")
    for learner in filter(None, (trainer["own"], trainer["guide"])):
        learner |= learner.pop("learner")
    if trainer["actors"]:
        _upgrade_actor(trainer["actors"]["actor"], spec, truth=False)
    run["monitor"]["evaluator"] = {}
    if judge.get("evaluator"):
        _upgrade_actor((evaluator := parse(judge["evaluator"]))["actor"], spec, truth=True)
        run["monitor"]["evaluator"] = {
            "at_rest": dump(evaluator),
            "copies": judge.get("copies", 20),
        }
    return run


def _upgrade_actor(actor: State, spec: "EnvSpec", truth: bool) -> None:
    options = {"random_actions": actor.pop("dither"), "explorer": actor.pop("frontier") or {}}
    actor["options"], driver = (
        options | {"rng": actor.pop("rng"), **dict.fromkeys(["drawn", "stalls"])},
        actor["driver"],
    )
    if carry := driver.get("carry"):
        carry["state"] = {"points": carry.pop("states"), "clock": carry.pop("clock")}
    elif "envs" in driver["pool"]:
        _upgrade_pool(driver["pool"], spec, truth and spec.simulator.position_size > 0)
    for memory in [carry["memory"]] if carry else driver["memory"].values():
        if isinstance(memory, dict) and "chill" in memory.get("trail", ()):  # scout's
            memory["counts"] = memory.pop("trail")
            memory["counts"]["recently_lost"] = memory["counts"].pop("chill")


def _upgrade_pool(pool: State, spec: "EnvSpec", truth: bool) -> None:
    from eddict.envs.snapshots import pack

    spaces, size = spec.spaces, spec.simulator.position_size
    truths = [("cells", "i8", (spec.action_repeat,)), ("position", "f4", (size,))] * truth
    fields: list[Any] = [("frame", spaces.dtype, spaces.frame_shape), ("truth", truths)]
    fields += [("", "i4"), ("", "f4"), ("", "?", (2,)), ("ready", "?")]
    slot = np.dtype(
        [*fields, ("allowed", "?", (spaces.num_actions * spaces.has_action_mask,))], True
    )
    if len(pool["slots"]) != 2 * len(pool["lost"]) * slot.itemsize:  # it has no action masks
        del pool["envs"]
        return
    slots = np.frombuffer(pool["slots"], slot).reshape(2, -1)
    pool["slots"] = {name: slots[name] for name in ("frame", "ready", "allowed")}
    pool["slots"] |= {name: slots["truth"][name] for name, *_ in truths}
    for own in (env["own"] for env in pool["envs"].values()):
        if "own" in own:  # a user's environment, inside at most a time limit
            own["layers"] = pack([own.pop("own"), [{"_elapsed_steps": pack(own["steps"])}]])


def is_recorded(config: Settings) -> bool:
    """Whether a file is a copy of a run's `config.toml`, which lists every setting."""
    return len(config.keys() & _SELDOM_SET) > len(_SELDOM_SET) / 2


def study_folder(name: str, methods: Mapping[str, object]) -> str:
    """The folder of a study's run `name`, given the method in each folder that the study has."""

    def plain(name: str) -> str:  # without the hash and the order, which depend on the names
        parts = re.sub(r"-[0-9a-f]{6}(?=-seed\d+$)", "", name).split("-")
        return "-".join(sorted(map(today, parts)))

    def today(part: str) -> str:
        key, equals, value = part.partition("=")
        return RENAMED.get(key, key) + equals + value

    for folder, method in () if name in methods else methods.items():
        former = folder.replace("-eddict-", "-scout-", 1) if method == "scout" else folder
        is_old = former != folder or re.search(f"-({'|'.join(RENAMED)})=", folder)
        if is_old and plain(former) == plain(name):
            return folder
    return name


def _algorithm(config: Settings) -> str | None:
    """Today's name for what an earlier `eddict` ran, alone or as a guide; otherwise None."""
    is_earlier = "survey" in config and "guide_method" not in config
    if not is_earlier or config.get("method") not in ("eddict", "task_eddict"):
        return None
    return "scout" if config["survey"] else "eddict"


def _without_foreign(settings: Settings, algorithm: str) -> dict[str, Any]:
    foreign = _PREDICTOR_ONLY if algorithm == "scout" else _SCOUT_ONLY
    return rename({name: value for name, value in settings.items() if name not in foreign})

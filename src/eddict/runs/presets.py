"""What each preset changes in the settings' own defaults, which are `fast` on a vector."""

from eddict.envs.spec import EnvSpec
from eddict.learning.method import Method
from eddict.machine import cores

Values = dict[str, object]

# By family of environment.
_BOTH: dict[str, Values] = {
    "world": {"frames": 1_000_000, "eval_every": 250_000},
    "atari": {"clip_rewards": True, "frames": 5_000_000, "eval_every": 500_000},
    "gymnasium": {"frames": 500_000, "eval_every": 100_000},
}
_FAST: dict[str, Values] = {
    "world": {
        "explore": "frontier",
        "envs": 64,
        "batch_size": 64,
        "width": 64,
        "learning_rate": 2e-3,
        "weight_decay": 0.2,
        "haste": 0.1,
        "slowness": 0.5,
        "replay_ratio": 2,
        "replay_size": 8192,
    },
    "atari": {"slowness": 3.0},
    "gymnasium": {"explore": "frontier", "slowness": 0.5, "weight_decay": 0.2, "replay_size": 4096},
}
_FAST_PIXELS: Values = {"torso": "light", "shared_torso": True}

_PAPER: Values = {
    "width": 512,
    "envs": 100,
    "weight_period": 100,
    "batch_size": 64,
    "replay_size": 1_000_000,
    "learning_rate": 2e-4,
    "adam_epsilon": 1e-2,
    "trace_decay": 0.7,
    "discount": 0.99,
    "target_period": 100,
    # The paper mentions none of these.
    "layer_norm": False,
    "dueling": False,
    "normalise": False,
    "averaging": 1,
    # It gives no value for these. The ladder of ε is that of Ape-X.
    "head_depth": 1,
    "epsilon": 0.4,
    "epsilon_exponent": 8,
    "replay_ratio": 4,
}
_PAPER_PIXELS: Values = {"torso": "impala", "shared_torso": True}


def defaults(preset: str, spec: EnvSpec, kinds: list[type[Method]]) -> Values:
    """A preset's values on this environment. Those that no method in `kinds` has go unused."""
    pixels = spec.spaces.is_image
    values: Values = {"option_steps": spec.option_steps, **_BOTH[spec.family]}
    if preset == "paper":
        values |= _PAPER | (_PAPER_PIXELS if pixels else {})
    else:
        values["envs"] = max(32, 8 * cores())  # a worker needs a few in each group to keep busy
        values |= _FAST[spec.family] | (_FAST_PIXELS if pixels else {})
    for kind in reversed(kinds):
        values |= kind.presets.get(preset, {})
    return values

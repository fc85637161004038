"""What each preset changes in the settings' own defaults.

The tables here hold for every method. A method's own `presets` come on top of them.
"""

from eddict.envs.spec import EnvSpec
from eddict.learning.method import Method
from eddict.machine import cores

Values = dict[str, object]
WIDE = 64  # a vector of this many numbers is wide, unless they are all bytes or categories
SHORT_EPISODE = 200  # steps, which leave no time to travel far and then explore

BUDGETS: dict[str, Values] = {
    "world": {"frames": 1_000_000, "eval_every": 250_000},
    "atari": {"frames": 5_000_000, "eval_every": 500_000},
    "gymnasium": {"frames": 500_000, "eval_every": 100_000},
}

# By the family of the environment, and what is observed.
FAST: dict[tuple[str, str], Values] = {
    ("world", "state"): {
        "explore": "graph",
        "envs": 64,
        "batch_size": 64,
        "width": 64,
        "learning_rate": 2e-3,
        "weight_decay": 0.2,
        "replay_ratio": 2,
        "replay_size": 8192,
    },
    ("atari", "ram"): {"risk_penalty": 8.0, "replay_ratio": 6, "replay_size": 32_768},
    ("atari", "pixels"): {
        "risk_penalty": 8.0,
        "torso": "light",
        "shared_torso": True,
        "replay_ratio": 3,
        "replay_size": 16_384,
    },
    ("gymnasium", "state"): {
        "explore": "graph",
        "envs": 64,
        "batch_size": 64,
        "weight_decay": 0.2,
        "replay_size": 4096,
    },
    ("gymnasium", "pixels"): {
        "frames": 800_000,
        "explore": "graph",
        "torso": "smooth",
        "width": 64,
        "weight_decay": 0.2,
        "replay_ratio": 2,
        "replay_size": 4096,
    },
}

# On top of those, by what is observed.
ACTOR_CRITIC: dict[str, Values] = {
    "state": {
        "envs": 64,
        "epsilon": 0.04,
        "epsilon_exponent": 1.5,
        "frontier_share": 0.1,
        "weight_decay": 0.02,
        "target_period": 40,
        "averaging": 2000,
        "width": 256,
        "replay_ratio": 32,
        "replay_size": 50_000,
    },
    "pixels": {"epsilon": 0.2, "epsilon_exponent": 2, "sampled_steps": 20},
}

PAPER: Values = {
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
PAPER_PIXELS: Values = {"torso": "impala", "shared_torso": True}


def defaults(
    preset: str, learner: str, spec: EnvSpec, kinds: list[type[Method]], explore: object = None
) -> Values:
    """A preset's values on this environment, for a method and then its guide."""
    family, obs = spec.family, spec.settings.obs
    values = BUDGETS[family] | {"option_steps": spec.option_steps}
    if preset == "paper":
        values |= PAPER | (PAPER_PIXELS if obs == "pixels" else {})
    else:
        values |= FAST[family, obs]
        if learner == "actor_critic":
            values |= ACTOR_CRITIC[obs]
            limit = spec.identity.episode_steps  # in short episodes, a long horizon is mostly error
            values |= {"time_limit": limit, "discount": min(max(1 - 2 / limit, 0.9), 0.99)}
        if 0 < spec.identity.episode_steps <= SHORT_EPISODE and family == "gymnasium":
            values["explore"] = "frontier"
        if family == "world" and not spec.has_slow_entries:  # one small room, so no need of trips
            values["explore"] = "frontier"
        if family == "atari":
            values["envs"] = max(64, 16 * cores())  # each call of the policy has a fixed cost
    facts = {preset, learner, family, obs}
    if spec.spaces.frame_size >= WIDE and not all(shared for _, shared in spec.spaces.blocks):
        facts.add("wide")
    if explore == "graph":  # asked for by name
        facts.add("graph")
    if spec.has_slow_entries:
        facts.add("slow_entries")
    for kind in reversed(kinds):
        for conditions, changes in kind.presets.items():
            if facts.issuperset(conditions.split()):
                values |= changes
    return values

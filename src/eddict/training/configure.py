"""From the settings that a user gave to a whole config: defaults, and what is refused."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from eddict import exploring, machine, methods
from eddict.acting.actor import ActorSettings
from eddict.agent import Agent
from eddict.envs.catalog import specify
from eddict.envs.spec import EnvSpec
from eddict.errors import UsageError, unknown
from eddict.learning.learners import LEARNERS, Learner
from eddict.learning.method import Method
from eddict.learning.parts import NetworkSettings
from eddict.learning.update import UpdateSettings
from eddict.settings import describe, read
from eddict.store.folder import MACHINE_SETTINGS, RunFolder
from eddict.store.loading import load
from eddict.training import presets
from eddict.training.config import GROUPS, Config, RunSettings


def configure(
    given: Mapping[str, Any], folder: RunFolder | None = None, spec: EnvSpec | None = None
) -> Config:
    """Fills in what is not `given` from the preset, and refuses what cannot work.

    A run that continues in `folder` keeps its defaults, whatever this version or machine prefers.
    A caller that has the environment's `spec` already can save the time of making it.
    """
    earlier = folder.read_defaults() if folder else {}
    identity = folder.read_identity() if folder else None
    name, kind = methods.find(given.get("method", RunSettings.method))
    given = {**given, "method": name}
    begun = {**earlier, **given}  # the earlier defaults may choose the guide
    chosen, guide = read(RunSettings, given), read(kind, begun).guide
    kinds = kinds_of(begun | {"method": kind})  # a class in a function cannot be found by name
    _check_names(given, name, kinds)
    saved_guide = load(guide.saved) if guide and guide.saved else None
    saved = identity or saved_guide  # whose way of reading observations must be kept
    if spec is None or (saved and saved.interface != spec.interface):
        spec = specify(given, kind.reads_reward, saved.interface if saved else None)

    subject = f"{chosen.method} {chosen.preset} {spec.settings.env} {spec.settings.obs}"
    if earlier.get("subject") != subject:  # it is another run, to be refused by name
        earlier = {}
    if chosen.learner == "auto":
        chosen = replace(chosen, learner=_usual_learner(given, spec, earlier, saved_guide))
    given["learner"] = chosen.learner
    spec = _as_read(spec, given)
    defaults = _defaults(chosen, spec, kinds, earlier, given.get("explore"))
    defaults |= {"subject": subject}
    # The preset's budget must not cut a timed run short.
    values = defaults | ({"frames": 0} if chosen.minutes else {}) | given
    if read(NetworkSettings, values).precision == "auto":
        values["precision"] = defaults.get("precision")
    if chosen.cluster:
        values["actors"] = chosen.actors or min(machine.cores(), read(ActorSettings, values).envs)
    player = saved_guide.policy.network.method if saved_guide else read(kinds[-1], values)
    usual = values.get("explore", "uniform") if player.offset_dim else "uniform"
    values["explore"], explorer = exploring.find(given.get("explore", usual))
    config = Config(
        run := read(RunSettings, values),
        spec,
        read(NetworkSettings, values),
        read(ActorSettings, values),
        read(UpdateSettings, values),
        read(kind, values),
        read(LEARNERS[run.learner], values),
        explorer,
        defaults,
        saved_guide,
    )
    if guide and not saved_guide:
        update = replace(config.update, reward_scale=1.0)  # the scale is for the task's reward
        own = replace(config, run=replace(run, method=guide.method), update=update, method=player)
        config = replace(config, guide=own)
    _check_values(config)
    return config


def kinds_of(given: Mapping[str, Any]) -> list[type[Method]]:
    """The class of the method, and of its guide if it trains one."""
    kind = methods.find(given["method"])[1]
    guide = read(kind, given).guide
    return [kind, *([methods.find(guide.method)[1]] if guide and not guide.saved else [])]


def _usual_learner(
    given: Mapping[str, Any], spec: EnvSpec, earlier: Mapping[str, Any], guide: Agent | None
) -> Any:
    """The actor-critic for real-valued actions, unless something else calls for Q(λ)."""
    if earlier:
        return earlier["learner"]
    if guide:
        return "actor_critic" if guide.policy.network.spaces.action_size else "q_lambda"
    is_real = spec.interface.actions.is_continuous and not spec.spaces.has_action_mask
    is_asked = given.keys() & describe(LEARNERS["q_lambda"]).keys() - describe(Learner).keys()
    is_paper = read(RunSettings, given).preset == "paper"
    return "actor_critic" if is_real and not (is_asked or is_paper) else "q_lambda"


def _as_read(spec: EnvSpec, given: Mapping[str, Any]) -> EnvSpec:
    """With the actions that the learner takes, and the entries that the method sees."""
    learner, inputs = given["learner"], read(NetworkSettings, given).code_inputs
    for other, kind in LEARNERS.items():
        for name in given.keys() & describe(kind).keys() - describe(LEARNERS[learner]).keys():
            raise UsageError(f"{name} is a setting of the learner {other}, not of {learner}")
    chosen = spec.interface.observations.choose(inputs) if inputs else ()
    spec = replace(spec, spaces=replace(spec.spaces, method_inputs=chosen, action_vectors=()))
    if not LEARNERS[learner].real_actions:
        return spec
    if not spec.interface.actions.is_continuous or spec.spaces.has_action_mask:
        raise UsageError(
            f"{learner} needs real-valued actions and no action mask, which {spec.settings.env} "
            "does not offer; choose learner 'q_lambda'"
        )
    return spec.with_real_actions()


def _defaults(
    run: RunSettings,
    spec: EnvSpec,
    kinds: list[type[Method]],
    earlier: Mapping[str, Any],
    explore: object,
) -> dict[str, Any]:
    if earlier:
        return {name: value for name, value in earlier.items() if name not in MACHINE_SETTINGS}
    values: dict[str, Any] = presets.defaults(run.preset, run.learner, spec, kinds, explore)
    values["envs"] = max(read(ActorSettings, values).envs, run.actors)
    values["precision"] = "bfloat16" if machine.has_accelerator() else "float32"
    return values | {"learner": run.learner}


def _check_names(given: Mapping[str, object], method: str, kinds: list[type[Method]]) -> None:
    known = [name for group in (*GROUPS, *kinds) for name in describe(group)]
    known += {name for learner in LEARNERS.values() for name in describe(learner)}
    for name in {name for name in known if known.count(name) > 1}:
        raise UsageError(f"{method} has a setting {name}, but that name is taken; rename it")
    for name in sorted(given.keys() - set(known)):
        if owners := [m for m in methods.METHODS if name in describe(methods.find(m)[1])]:
            raise UsageError(f"{name} is a setting of {' and '.join(owners)}, not of {method}")
        raise unknown("setting", name, known, "See `eddict train --help`.")


def _check_values(config: Config) -> None:
    if not config.run.frames and not config.run.minutes:
        raise UsageError("frames must be at least 1, unless minutes limits the run")
    if config.run.actors and not config.run.cluster:
        raise UsageError("actors are Ray's, so they need a cluster: local, auto or an address")
    if config.run.actors > config.actor.envs:
        raise UsageError(f"actors must be at most {config.actor.envs}, the number of envs")
    if config.network.torso != "mlp" and not config.env.spaces.is_image:
        obs = config.env.settings.obs
        raise UsageError(f"torso {config.network.torso!r} needs pixels; for {obs} choose 'mlp'")
    if config.network.torso == "nature" and min(config.env.spaces.frame_shape[:2]) < 36:
        raise UsageError("torso 'nature' needs images of at least 36x36; choose 'light'")
    if config.network.code_inputs and config.network.shared_torso:
        raise UsageError(
            "code_inputs needs a torso for the method alone; choose shared_torso false"
        )
    if config.explorer.steers and not config.behaviour_policy.network.method.offset_dim:
        raise UsageError(f"{config.run.method} has no map to explore; choose explore 'uniform'")
    if config.update.replay_size < config.actor.envs:
        raise UsageError(
            f"replay_size must be at least {config.actor.envs}, to hold an unroll from each "
            f"of the envs, not {config.update.replay_size}"
        )
    if isinstance(guide := config.guide, Agent):
        if not guide.policy.network.method.learns:
            raise UsageError(f"the saved guide is {guide.method}, which has no policy to follow")
        if guide.unready:
            raise UsageError(f"the saved guide cannot be used yet: {guide.unready}")
        if guide.policy.network.spaces.action_size != config.env.spaces.action_size:
            raise UsageError("the saved guide has another learner, and so other actions")
        if guide.interface != config.env.interface:
            raise UsageError(f"the saved guide has the spaces of {guide.env.env} ({guide.env.obs})")
        if guide.policy.steps != config.actor.option_steps:
            raise UsageError(f"option_steps must be {guide.policy.steps}, as in the saved guide")

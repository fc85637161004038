"""Any Gymnasium environment: by id, by `module:Id-v0`, by `module:factory` or as a callable."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import cloudpickle
from gymnasium.wrappers import TimeLimit

from eddict import user_code, versions
from eddict.envs.external.adapter import Adapter, PositionFunction, PositionReader
from eddict.envs.external.arguments import bound_arguments
from eddict.envs.external.builder import Builder, is_jax_name, time_limit
from eddict.envs.external.probe import STRETCHES, Findings, probe
from eddict.envs.identity import Identity
from eddict.envs.interface import Interface
from eddict.envs.spec import Env, EnvSettings, EnvSpec, GoalRules, Simulator, Spaces
from eddict.envs.workers.link import WorkerLostError, call_in_worker
from eddict.errors import UsageError

if TYPE_CHECKING:
    from eddict.envs.external.jax.adapter import JaxAdapter


def specify(
    settings: EnvSettings,
    factory: Callable[..., Env] | None = None,
    position: PositionFunction | None = None,
    saved: Interface | None = None,
    stretches: int = STRETCHES,
) -> EnvSpec:
    """`factory` and `position` are the callables that the settings only have labels of.

    Observations are read as in a `saved` interface, if their space is the same.
    """
    if position is None and user_code.is_code(settings.position):
        position = user_code.resolve(settings.position)
    source = position or settings.position
    reader = (
        PositionReader(source, settings.cell_size, settings.frame_stack > 1) if source else None
    )
    build = Builder.of(settings, factory)
    try:
        cloudpickle.dumps((build, reader))
    except Exception as error:
        raise UsageError(f"{settings.env} cannot be sent to worker processes: {error}") from None
    found, jax_env = None, None
    if not is_jax_name(settings.env):
        found = _probe(functools.partial(probe, build, reader, saved), stretches, settings)
    if found is None:
        build, found, jax_env = _probe_jax(build, reader, saved, stretches)

    interface = found.interface
    observations, actions = interface.observations, interface.actions
    spaces = Spaces(observations.shape, observations.dtype, actions.count)
    spaces = replace(spaces, has_action_mask=found.has_action_mask)
    blocks = tuple((entry.size, entry.shares_a_scale) for entry in observations.entries)
    obs: Any = "pixels" if spaces.is_image else "state"
    if settings.obs not in ("auto", obs):
        raise UsageError(f"{settings.env} has no obs {settings.obs!r}; choose {obs!r}")
    make = functools.partial(Adapter, settings.env, build, interface, reader)
    # A table of actions starts with rest. Nothing says which action of a Discrete space is.
    goals = GoalRules(settings.cell_size, rest_action=0 if actions.table else None)
    arguments = bound_arguments(factory) if factory else None
    return EnvSpec(
        replace(settings, obs=obs),
        "gymnasium",
        spaces if spaces.is_image else replace(spaces, blocks=blocks),
        Identity(interface, found.episode_steps, arguments, found.fingerprint),
        Simulator(make, found.position_size, found.can_save, goals),
        jax_env=jax_env,
        has_slow_entries=found.has_slow_entries,
        make_env=build,
        make_rendering_env=build.rendering,
        protocol=(
            f"{interface}{' under its action mask' * found.has_action_mask}, "
            f"episodes of at most {found.episode_steps:,} steps"
        ),
        versions=tuple(found.versions.items()),
    )


def _probe_jax(
    build: Builder, reader: PositionReader | None, saved: Interface | None, stretches: int
) -> "tuple[Builder, Findings, JaxAdapter]":
    """The builder that it gives makes copies that share one set of compiled functions."""
    from eddict.envs.external.jax.adapter import JaxAdapter  # loads JAX
    from eddict.envs.external.jax.single import SingleEnv

    with user_code.blaming(build.settings.env):
        first: Any = build()
    env, limit = first.unwrapped.jax_env, time_limit(first)
    shared = replace(build, factory=lambda **_: TimeLimit(SingleEnv(env), limit), stacks=False)
    found = probe(shared, reader, saved, stretches)
    assert found
    if found.has_action_mask:
        raise UsageError(f"{build.settings.env} has an action_mask, which a JaxEnv cannot have")
    found = found._replace(versions=versions.of([type(env.env).__module__, "gymnax", "brax"]))
    adapter = JaxAdapter(env, found.interface, found.episode_steps, reader, found.position_size)
    return shared, found, adapter


def _probe(
    look: Callable[[int], Findings | None], stretches: int, settings: EnvSettings
) -> Findings | None:
    """One that crashes or hangs only after its first step has no fingerprint, but can train."""
    try:
        return call_in_worker(functools.partial(look, stretches), settings.env_timeout)
    except WorkerLostError as loss:
        if not stretches:
            raise UsageError(f"{settings.env} cannot start: {loss}") from None
    return _probe(look, 0, settings)

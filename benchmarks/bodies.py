"""Continuous control. Runs are kept under runs/bodies, and continue if this is stopped."""

import pkgutil
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
from common import header, main, row, spread
from matplotlib.figure import Figure

import eddict

SEEDS = (1, 2, 3)
FOLDER = Path("runs/bodies")
BUDGETS = {"ant": {"frames": "2.2M"}, "half_cheetah": {"frames": "1.5M"}}
RIVAL_RUN = {"frames": "1M", "seed": 4}
RIVALS = ("eddict", "eddict_delta", "metra", "diayn", "rnd")
CONTROLS = ("random", "random_held")
GOALS, GOAL_RANGE, GOAL_RADIUS = 50, 15.0, 1.0  # metres

_WITH_X = {"env_kwargs": {"exclude_current_positions_from_observation": False}}
OTHERS = {
    "Hopper-v5": {"position": "positions:along_x", "frames": "1M", **_WITH_X},
    "Walker2d-v5": {"position": "positions:along_x", "frames": "1M", **_WITH_X},
    "shimmy:dm_control/point_mass-easy-v0": {"position": "positions:point_mass", "frames": "300k"},
    "shimmy:dm_control/reacher-easy-v0": {"position": "positions:finger_tip", "frames": "300k"},
    "Pendulum-v1": {"position": "positions:pendulum", "frames": "300k"},
}


def run(env: str, method: str = "eddict", seed: int = 1, **settings: object) -> eddict.Agent:
    if method in CONTROLS:
        settings |= {"frames": 1, "minutes": 0}
    name = "-".join([env.rpartition("/")[2], method, f"seed{seed}"]).replace(":", "-")
    if "learner" in settings:
        name += f"-{settings['learner']}"
    return eddict.train(env, method=method, seed=seed, out=FOLDER / name, quiet=True, **settings)


def share_reached(agent: eddict.Agent) -> float:
    """Of goals in a square around the ant's start, those that it ends its episode at."""
    env, rng, hits = eddict.make_env("ant"), np.random.default_rng(0), 0
    for seed in range(GOALS):
        obs, place = env.reset(seed=seed)[0], rng.uniform(-GOAL_RANGE, GOAL_RANGE, 2)
        policy, is_over = agent.reacher(np.r_[place, obs[2:]]), False
        while not is_over:
            obs, _, _, is_over, _ = env.step(policy(obs))
        hits += np.linalg.norm(obs[:2] - place) <= GOAL_RADIUS
    return hits / GOALS


def walking() -> None:
    header("Body", "Minutes", "Policy coverage", "Lowest R²", "Steering", "Goals reached")
    for env, budget in BUDGETS.items():
        agents = [run(env, seed=seed, **budget) for seed in SEEDS]
        summaries = [agent.summary for agent in agents]
        row(
            f"`{env}`",
            spread([s["train_seconds"] / 60 for s in summaries], 0),
            spread([s["policy_coverage"] for s in summaries], 0),
            spread([min(s["position_r2"]) for s in summaries]),
            spread([s["steering"] for s in summaries], 2) if env == "ant" else "-",
            spread([*map(share_reached, agents)], 2) if env == "ant" else "-",
        )


def controls() -> None:
    header("Method", "Learner", *BUDGETS)
    for method in CONTROLS:
        for learner in ("actor_critic", "q_lambda"):
            summaries = (run(env, method, learner=learner).summary for env in BUDGETS)
            row(method, learner, *(s["policy_coverage"] for s in summaries))


def rivals() -> None:
    """On the ant, with one seed. It also draws the curves."""
    agents = {method: run("ant", method, **RIVAL_RUN) for method in RIVALS}
    figure = Figure((9, 3.4), layout="constrained")
    by_steps, by_time = figure.subplots(1, 2, sharey=True)
    header("Method", "Million steps", "Minutes", "Policy coverage")
    for method, agent in agents.items():
        lines = [line for line in agent.metrics if line.get("policy_coverage")]
        curve = [(m["frames"] / 1e6, m["seconds"] / 60, m["policy_coverage"]) for m in lines]
        steps, minutes, cells = np.transpose(curve)
        by_steps.plot(steps, cells, "o-", label=method)
        by_time.plot(minutes, cells, "o-")
        nearest = abs(steps - 1).argmin()
        row(
            f"`{method}`",
            f"{steps[nearest]:.2f}",
            f"{minutes[nearest]:.0f}",
            f"{cells[nearest]:.0f}",
        )
    for method, style in zip(CONTROLS, (":", "--"), strict=True):
        cells = run("ant", method, learner="actor_critic").summary["policy_coverage"]
        by_steps.axhline(cells, color="grey", linestyle=style, label=method)
        by_time.axhline(cells, color="grey", linestyle=style)
    by_steps.set(xlabel="million steps", ylabel="policy coverage")
    by_time.set(xlabel="minutes of training")
    figure.legend(loc="outside right", frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs/media/ant-rivals.png")


def others() -> None:
    """Environments that no setting was chosen on. Figures are for `eddict`, then the controls."""
    header("Environment", "Minutes", "Lowest R²", "Cells in an episode", "Cells of 48 held skills")
    for name, settings in OTHERS.items():
        agents = [run(name, method, **settings) for method in ("eddict", *CONTROLS)]
        env = eddict.make_env(name, env_kwargs=settings.get("env_kwargs", {}))
        position, own = pkgutil.resolve_name(settings["position"]), agents[0].summary
        row(
            name,
            f"{own['train_seconds'] / 60:.1f}",
            f"{min(own['position_r2']):.2f}",
            ", ".join(f"{agent.summary['episodic_coverage']:.1f}" for agent in agents),
            ", ".join(str(policy_coverage(agent, env, position)) for agent in agents),
        )


def disguised_ant() -> gymnasium.Env:
    """Its entries are shuffled among 16 of noise, and each is scaled by 0.001 to 1,000."""
    env, rng = eddict.make_env("ant"), np.random.default_rng(0)
    order, scales = rng.permutation(29 + 16), 10 ** rng.uniform(-3, 3, 29 + 16)

    def disguise(obs: np.ndarray) -> np.ndarray:
        return np.r_[obs, env.np_random.standard_normal(16)][order] * scales

    space = gymnasium.spaces.Box(-np.inf, np.inf, order.shape, np.float64)
    return gymnasium.wrappers.TransformObservation(env, disguise, space)


def policy_coverage(agent: eddict.Agent, env: gymnasium.Env, position: Callable) -> int:
    """The cells of 48 whole episodes, each with a skill held, or with random actions."""
    cells = set()
    for seed in range(48):
        has_skills = agent.method not in CONTROLS
        policy = agent.skill(*agent.sample_skills(1, seed)) if has_skills else agent.explorer(seed)
        obs, ends = env.reset(seed=seed)[0], [False]
        while not any(ends):
            obs, _, *ends, info = env.step(policy(obs))
            cells.add(np.floor(position(env, obs, info)).tobytes())
    return len(cells)


def disguise() -> None:
    header("Observation", "Policy coverage", "Lowest R²")
    agent = run("bodies:disguised_ant", position="position", **RIVAL_RUN)
    r2 = min(agent.summary["position_r2"])
    row(
        "Shuffled, rescaled and noisy",
        policy_coverage(agent, disguised_ant(), lambda env, obs, info: info["position"]),
        f"{r2:.3f}",
    )


def fetch() -> None:
    """FetchReach does not start on MuJoCo 4.2; it does on 3.8."""
    name = "gymnasium_robotics:FetchReach-v4"
    agent = run(name, seed=2, code_dim=3, position="positions:gripper", frames="150k")
    env, successes = eddict.make_env(name), []
    for seed in range(100):
        obs, is_over = env.reset(seed=seed)[0], False
        policy = agent.reacher(obs["desired_goal"])
        while not is_over:
            obs, _, _, is_over, info = env.step(policy(obs))
        successes.append(info["is_success"])
    header("Minutes", "Lowest R²", "Goals solved at the end of the episode")
    summary = agent.summary
    row(f"{summary['train_seconds'] / 60:.1f}", min(summary["position_r2"]), np.mean(successes))


if __name__ == "__main__":
    main(walking, controls, rivals, others, disguise, fetch)

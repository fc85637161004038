"""Draws the pictures of the README, docs/how-it-works.md and docs/exploring.md."""

from pathlib import Path

import numpy as np
from common import main
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

import eddict
from eddict.envs.atari.positions import POSITION_BYTES
from eddict.envs.jax.key_door import TILES, read_place
from eddict.envs.jax.worlds import WORLDS
from eddict.stateful import parse
from eddict.store.folder import RunFolder

MEDIA = Path(__file__).parents[1] / "docs/media"
MAZE = WORLDS["u_maze"]
TRUE, CODE = {"xlabel": "true x", "ylabel": "true y"}, {"xlabel": "code 1", "ylabel": "code 2"}


def _maze_agent(method: str = "eddict") -> eddict.Agent:
    return eddict.train("u_maze", method=method, out=f"runs/pictures/{method}", quiet=True)


def _play(env, policy, obs, steps: int) -> np.ndarray:
    """The observations from `obs` on, until `steps` or the episode's end."""
    path = [np.copy(obs)]
    for _ in range(steps):
        obs, _, terminated, truncated, _ = env.step(policy(obs))
        path.append(np.copy(obs))
        if terminated or truncated:
            break
    return np.array(path)


def _panels(*titles: str):
    figure = Figure((3.3 * len(titles), 3.7), dpi=110, layout="constrained")
    panels = figure.subplots(1, len(titles))
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, fontsize=11)
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_box_aspect(1)
        axes.locator_params(nbins=4)
    return figure, panels


def _draw_maze(axes) -> None:
    x, y = np.meshgrid(*[np.linspace(-1, 1, 401)] * 2)
    axes.contourf(x, y, MAZE.in_wall(x, y), [0.5, 1], colors="0.25")
    axes.set_aspect("equal", adjustable="box")
    axes.set(xlim=(-1, 1), ylim=(-1, 1), **TRUE)


def headline() -> None:
    figure, (maze, game, body) = _panels(
        "U-maze: a goal behind a wall", "Ms. Pac-Man: a map from RAM", "Ant: 48 skills"
    )
    env, goal = eddict.make_env("u_maze"), [0.0, -0.8, 0.0, 0.0]
    path = _play(env, _maze_agent().reacher(goal), env.reset(seed=0)[0], 400)
    _draw_maze(maze)
    maze.plot(*path[:, :2].T, color="#0072b2")
    for name, point, marker in (("start", path[0], "o"), ("goal", goal, "*")):
        maze.plot(*point[:2], marker, color="#d55e00", markersize=10)
        maze.annotate(name, point[:2], (-10, -16), textcoords="offset points")

    agent = eddict.load("pretrained/ms_pacman")
    env = eddict.make_env("ms_pacman", obs="ram", hide_score=True)
    games = [_play(env, agent.explorer(seed), env.reset(seed=seed)[0], 2000) for seed in range(12)]
    game.plot(*agent.encode(np.vstack(games)).T, ".", color="#0072b2", markersize=2)
    game.set(**CODE)

    agent, env = eddict.load("pretrained/ant"), eddict.make_env("ant")
    for seed, skill in enumerate(agent.sample_skills(48, seed=0)):
        path = _play(env, agent.skill(skill), env.reset(seed=seed)[0], 200)
        body.plot(*path[:, :2].T, color=colormaps["hsv"](np.arctan2(*skill) / np.pi / 2 + 0.5))
    body.set(xlabel="true x, metres", ylabel="true y, metres")
    figure.savefig(MEDIA / "headline.png")


def how_it_works() -> None:
    figure, (maze, codes, ablation) = _panels(
        "States of the U-maze", "Their codes under eddict", "Their codes under eddict_delta"
    )
    agent, states = _maze_agent(), MAZE.scatter(np.random.default_rng(0), 8000)[0]
    x, y = (states[:, :2].T + 1) / 2
    dots = {"c": 0.35 + 0.65 * np.c_[x, y, 1 - (x + y) / 2], "s": 5, "linewidths": 0}
    _draw_maze(maze)
    maze.scatter(*states[:, :2].T, **dots, zorder=0)
    codes.scatter(*agent.encode(states).T, **dots)
    ablation.scatter(*_maze_agent("eddict_delta").encode(states).T, **dots)
    codes.set(**CODE)
    ablation.set(**CODE)

    env = eddict.make_env("u_maze")
    obs, _ = env.reset(seed=0)
    up = agent.encode([0.0, 0.4, 0.0, 0.0]) - agent.encode([0.0, 0.0, 0.0, 0.0])
    offset, start = 0.9 * up / np.linalg.norm(up), agent.encode(obs)
    path = _play(env, agent.option(offset), obs, 20)
    maze.plot(*path[:, :2].T, "k-o", markevery=[0], markersize=4)
    codes.plot(*agent.encode(path).T, "k-o", markevery=[0], markersize=4)
    codes.add_patch(Circle(start, 1, fill=False, linestyle="--"))
    codes.plot(*start + offset, "*", color="#b30000", markersize=11)
    for axes, label, point, shift in (
        (maze, "$s_0$", path[0, :2], (6, -4)),
        (maze, "$s_K$", path[-1, :2], (6, -4)),
        (codes, "$f(s_0)$", start, (-14, -15)),
        (codes, "$z$", start + offset, (8, -3)),
    ):
        axes.annotate(label, point, shift, textcoords="offset points", fontsize=11)
    figure.savefig(MEDIA / "how-it-works.png")


def key_door() -> None:
    figure, (plan, *graphs) = _panels("key_door", "Its graph, without the key", "With the key")
    agent = eddict.train("key_door", frames="200k", out="runs/pictures/key_door", quiet=True)
    saved = parse((RunFolder(agent.folder).saved_checkpoints()[-1] / "state.zst").read_bytes())
    builder = saved["run"]["trainer"]["own"]["graph"]["builder"]
    frames, graph = builder["observations"][:, 0], builder["graph"]
    places, has_key = np.array([*map(read_place, frames)]), frames[:, 3] > 0
    edges, shades = graph["edges"][graph["counts"] > 1], np.where(TILES == "#", 0.3, 1.0)
    for axes in (plan, *graphs):
        axes.imshow(shades.T, "gray", vmin=0, origin="lower", extent=(0, len(TILES)) * 2)
        axes.set_aspect("equal", adjustable="box")
        axes.set(xticks=[], yticks=[])
    names = {"S": "start", "K": "key", "D": "door", "G": "goal", "v": "ledge"}
    for tile, name in names.items():
        where = np.argwhere(tile == TILES).mean(0) + 0.5
        plan.text(*where, name, ha="center", va="center", bbox={"fc": "#f0e442", "lw": 0, "pad": 1})
    plan.plot(*np.argwhere(TILES == "x").T + 0.5, "X", color="#d55e00")
    plan.set_xlabel("A cross is a deadly pit")
    for axes, shown in zip(graphs, (~has_key, has_key), strict=True):
        lines = places[edges[shown[edges].all(1)]]
        axes.add_collection(LineCollection(lines, colors="#56b4e9", linewidths=0.5))
        axes.plot(*places[shown].T, ".", color="#0072b2", markersize=2)
    figure.savefig(MEDIA / "key-door.png")


def rooms() -> None:
    """The game's first level is a pyramid, whose rooms are numbered row by row."""
    graph = eddict.load("pretrained/far/montezuma_revenge").graph
    column = graph.context_entries.tolist().index(POSITION_BYTES["montezuma_revenge"][2])
    room_of, sizes = graph.contexts[:, column].astype(int), np.bincount(graph.context_of)
    figure = Figure((10, 4), dpi=110, layout="constrained")
    grid = figure.subplots(4, 9, sharex=True, sharey=True, subplot_kw={"xticks": [], "yticks": []})
    pyramid = abs(np.arange(9) - 4) <= np.c_[1:5]
    for axes in grid[~pyramid]:
        axes.set_visible(False)
    for room, axes in enumerate(grid[pyramid]):
        axes.text(0.04, 0.04, room, transform=axes.transAxes, fontsize=9)
        if room not in room_of:
            axes.set_facecolor("0.85")
            continue
        shown = graph.context_of == np.argmax(sizes * (room_of == room))
        edges = graph.edges[shown[graph.edges].all(1) & (graph.counts > 4) & ~graph.crossings]
        axes.add_collection(LineCollection(graph.nodes[edges], colors="#56b4e9", linewidths=0.5))
        axes.plot(*graph.nodes[shown].T, ".", color="#0072b2", markersize=2)
    figure.savefig(MEDIA / "rooms.png")


if __name__ == "__main__":
    main(headline, how_it_works, key_door, rooms)

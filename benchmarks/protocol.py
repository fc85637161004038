"""Checks that coverage is counted as in the paper."""

from common import SEEDS, header, main, row, spread, train

# Episodic coverage of uniform actions, from an independent count over 90,000 frames a game.
REFERENCE = {
    "berzerk": 75,
    "hero": 404,
    "montezuma_revenge": 555,
    "ms_pacman": 226,
    "private_eye": 4346,
    "seaquest": 679,
}
# The number of positions in the whole game, and episodes enough to see them all.
CEILINGS = {"ms_pacman": (1724, 1000), "seaquest": (10_944, 4000)}
UNTRAINED = "--obs ram --frames 1 --envs 2"


def episodic() -> None:
    header("Game", "`random`", "Reference", "Ratio")
    for game, reference in REFERENCE.items():
        episodes = 100 if game == "berzerk" else 20  # its games are short, and vary widely
        flags = f"--env {game} {UNTRAINED} --method random --eval-episodes {episodes} --seed"
        runs = [train(flags, seed) for seed in SEEDS]
        found = [run["episodic_coverage"] for run in runs]
        row(game, spread(found, 0), reference, spread([x / reference for x in found], 2))


def lifetime() -> None:
    header("Game", "Frames", "Lifetime coverage of `random_held`", "Ceiling")
    for game, (ceiling, episodes) in CEILINGS.items():
        run = train("--env", game, UNTRAINED, "--method random_held --eval-episodes", episodes)
        row(game, f"{run['eval_frames']:,}", f"{run['lifetime_coverage']:,}", f"{ceiling:,}")


if __name__ == "__main__":
    main(episodic, lifetime)

"""How good the learned maps are."""

from common import SEEDS, header, main, row, spread, train


def _table(*settings: tuple[str, tuple[int, ...]]) -> None:
    header("`eddict train`", "Seeds", "Seconds", "Code error", "R² of x", "R² of y", "Distractor")
    for flags, seeds in settings:
        runs = [train(flags, "--seed", seed) for seed in seeds]
        distractor = [max(run["distractor_r2"]) for run in runs if run["distractor_r2"]]
        row(
            f"`{flags}`",
            len(seeds),
            f"{max(run['wall_seconds'] for run in runs):.0f}",
            spread([run["code_error"] for run in runs]),
            *(spread([run["position_r2"][axis] for run in runs]) for axis in (0, 1)),
            spread(distractor) if distractor else "-",
        )


def worlds() -> None:
    _table(
        ("--env distractor --frames 499k", SEEDS),
        ("--env u_maze", SEEDS),
        ("--env u_maze --method eddict_delta", SEEDS),
    )


def paper() -> None:
    _table(
        *((f"--env {env} --preset paper --frames 150k", SEEDS) for env in ("distractor", "u_maze"))
    )


def point_mass() -> None:
    flags = "--env point_mass --learner q_lambda"
    _table((flags, SEEDS[1:2]), (f"{flags} --method eddict_delta", SEEDS[1:2]))


if __name__ == "__main__":
    main(worlds, paper, point_mass)

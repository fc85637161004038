"""What each word and figure of a report means, to be shown where it stands."""

from typing import NamedTuple


class Term(NamedTuple):
    title: str
    meaning: str


CODE = Term(
    "Code",
    "The point f(s) that the agent's network gives a state s. The codes are its map: it is a good "
    "one if they follow where the agent is, and ignore what it cannot control.",
)
OPTION = Term(
    "Option",
    "A fixed number of steps towards a goal z on that map. The goal is the present code plus an "
    "offset.",
)
DISTRACTOR = Term(
    "Distractor", "A second dot in the observation, which no action moves. Codes should ignore it."
)
POSITION = Term(
    "Position",
    "Where the agent truly is, which only the evaluator knows. Coverage counts positions as cells "
    "of a grid; on Atari, as the avatar's x, y and room.",
)
RANDOM_CONTROLS = Term(
    "Random controls",
    "Two policies that learn nothing, on the same environment. random draws a new action at "
    "every step. random_held holds each for 5 steps, and often travels farther.",
)
FRAMES = Term(
    "Frames", "The length of training: emulator frames on Atari (4 a step), and steps elsewhere."
)


def _read_out(coordinate: str) -> Term:
    return Term(
        f"R² of {coordinate}",
        f"How well a linear function of the code gives the true {coordinate}, on held-out states: "
        "1 is exactly, and 0 or less is no better than a constant.",
    )


FIGURES = {
    "policy_coverage": Term(
        "Policy coverage",
        "The distinct 1 m cells that 48 episodes visit between them, each holding one skill.",
    ),
    "episodic_coverage": Term(
        "Episodic coverage", "The distinct positions visited in one episode, on average."
    ),
    "lifetime_coverage": Term(
        "Lifetime coverage", "The distinct positions in all the episodes of the final evaluation."
    ),
    "cumulative_coverage": Term(
        "Cumulative coverage",
        "The distinct positions in all of a run's evaluations, from the start of training. It "
        "grows with how often the run is evaluated.",
    ),
    "rooms": Term("Rooms", "The distinct rooms entered in one episode, on average."),
    "cumulative_rooms": Term("Cumulative rooms", "The distinct rooms in all of training."),
    "return": Term(
        "Return",
        "The sum of the environment's rewards in an episode, on average. Reward-free methods do "
        "not train on it.",
    ),
    "code_error": Term(
        "Code error",
        "The squared distance from an option's last code to its goal, scaled so that 0 is exact "
        "and standing still scores 0.5. It is higher still where the code jumps, as at a change "
        "of room or a lost life. Alone, it does not show that the codes mean anything.",
    ),
    "steering": Term(
        "Steering",
        "The share of the true distance to a goal that one option closes: 1 reaches every goal, "
        "and standing still scores 0.",
    ),
    "mutual_information": Term(
        "Mutual information",
        "How much an option's last state says about its goal, in nats. The paper's estimate "
        "assumes a miss of unit variance, so it is negative on a small map, however exact the "
        "control.",
    ),
    "goal_entropy": Term("H[z]", "How widely the goals z spread over the map, in nats."),
    "goal_entropy_given_state": Term(
        "H[z|s]", "How uncertain the goal is, given the option's last state s, in nats."
    ),
    "position_r2/0": _read_out("x"),
    "position_r2/1": _read_out("y"),
    "distractor_r2/0": _read_out("distractor x"),
    "distractor_r2/1": _read_out("distractor y"),
    "observed_position_r2": Term(
        "R² from the observation", "How well one observation, rather than its code, gives position."
    ),
    "norm_correlation": Term(
        "Norm correlation",
        "The rank correlation of a code's length with its state's distance from the start: near 1 "
        "if farther states have longer codes.",
    ),
    "terminated_options": Term(
        "Terminated options", "The share of options that the end of an episode cut short."
    ),
    "episodes": Term("Episodes", "In the final evaluation."),
    "episode_steps": Term("Episode steps", "The length of an episode, on average."),
    "eval_frames": Term("Evaluation frames", "In the final evaluation."),
    "restarted_episodes": Term("Restarted episodes", "Those that a crash or a hang cut short."),
    "train_frames": Term("Training frames", FRAMES.meaning),
    "train_seconds": Term("Training seconds", "Without compilation and evaluation."),
    "frames_per_second": Term("Frames a second", "In training."),
    "monitor_seconds": Term("Monitoring seconds", "Spent on evaluations during training."),
    "checkpoint_seconds": Term("Checkpoint seconds", "The part of training spent on saving."),
    "cores": Term("Cores", "That the run could use."),
}

# What the frames of a run show, by the `footage` in its summary.
FOOTAGE = {
    "world": "The yellow dot is the agent and the blue one the distractor. Walls are grey.",
    "point_mass": "The yellow ball is the agent and the red one the distractor. Walls are grey.",
    "ram": "The agent sees only the RAM; the emulator draws these screens from it.",
    "observation": "A frame is the agent's own observation.",
    "rendering": "A frame is the environment's own rendering of a state.",
    "gauges": (
        "With no rendering, a frame has one gauge for each number of the observation, in "
        "order from the left. Its yellow mark runs from the lowest value seen up to the highest."
    ),
    "cells": (
        "With no rendering, a frame has one cell for each number of the observation, row "
        "by row: black at the lowest value seen, and white at the highest."
    ),
}
UNKNOWN_FOOTAGE = (
    "A frame shows the observation: a screen, a gauge for each number, or a maze in which the "
    "agent is yellow and the distractor blue."
)

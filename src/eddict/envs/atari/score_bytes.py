"""Where Atari games keep the score in RAM, so that `hide_score` can blank it."""

from typing import NamedTuple


class ScoreBytes(NamedTuple):
    counters: tuple[int, ...]  # those that ALE computes the reward from, in ascending order
    # What the game derives from the counters, mostly pointers to the digits' graphics. They are
    # the bytes that follow when a counter is overwritten, apart from the rules of the game, such
    # as an extra life.
    copies: tuple[int, ...] = ()


SCORE_BYTES = {
    "berzerk": ScoreBytes((93, 94, 95), (103, 105, 106, 108, 110, 112, 114, 116)),
    "bowling": ScoreBytes((33, 38), (127,)),
    "boxing": ScoreBytes((18, 19)),
    "breakout": ScoreBytes((76, 77), (80, 82, 84)),
    "frostbite": ScoreBytes((72, 73, 74)),
    "hero": ScoreBytes((55, 56, 57)),
    "montezuma_revenge": ScoreBytes((19, 20, 21)),
    "ms_pacman": ScoreBytes((120, 121, 122), (105, 107, 109, 111, 113)),
    "pong": ScoreBytes((13, 14), (7, 69, 71, 73, 75)),
    "private_eye": ScoreBytes((72, 73, 74)),
    "qbert": ScoreBytes((89, 90, 91), (11, 13, 15, 17, 19)),
    "seaquest": ScoreBytes((56, 57, 58), (26, 28)),
    "yars_revenge": ScoreBytes((96, 97, 98)),
}

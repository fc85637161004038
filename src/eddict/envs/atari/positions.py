"""Where Atari games keep the avatar's position. Only the evaluator and the log read these tables.

The addresses are those annotated by Anand et al. (2019), "Unsupervised State Representation
Learning in Atari", except Berzerk's third byte, which is our choice.
"""

# x, y and, where the game has rooms, the room.
POSITION_BYTES: dict[str, tuple[int, ...]] = {
    "berzerk": (19, 11, 92),
    "hero": (27, 31, 28),
    "montezuma_revenge": (42, 43, 3),
    "ms_pacman": (10, 16),
    "private_eye": (63, 86, 92),
    "seaquest": (70, 97),
    # Not in the paper.
    "bowling": (29, 40),
    "boxing": (32, 34),
    "frostbite": (102, 100),
    "qbert": (43, 67),
    "yars_revenge": (32, 31),
}

# Steps from a death to the fall of the lives counter, which most games delay by an animation. They
# are the usual lengths in random play. The other games above have no lives.
DEATH_STEPS = {
    "berzerk": 34,
    "frostbite": 53,
    "hero": 28,
    "montezuma_revenge": 3,
    "ms_pacman": 21,
    "qbert": 3,
    "seaquest": 25,
    "yars_revenge": 27,
}

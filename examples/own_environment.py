"""Learn a map of an environment of your own, then explore it."""

import gymnasium
import numpy as np
from gymnasium import spaces

import eddict


class Field(gymnasium.Env):
    """A rover in a field, in metres, under weather that it cannot change."""

    observation_space = spaces.Dict(
        rover=spaces.Box(0, 100, (2,), np.float64), pressure=spaces.Box(9e4, 11e4, (), np.float64)
    )
    action_space = spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.rover = np.full(2, 50.0)
        return self.observe(), {}

    def step(self, action):
        self.rover = np.clip(self.rover + action, 0, 100)
        return self.observe(), 0.0, False, False, {}

    def observe(self):
        return {"rover": self.rover, "pressure": np.array(self.np_random.uniform(9e4, 11e4))}


# `position` is only for the coverage figures; the learner never sees it.
agent = eddict.train(Field, position="rover", cell_size=5, frames=60_000)

env, policy = Field(), agent.explorer(seed=0)
obs, _ = env.reset(seed=0)
cells = set()
for _ in range(1000):
    obs, *_ = env.step(policy(obs))
    cells.add(tuple(obs["rover"] // 5))
print(f"visited {len(cells)} cells, and ended at code {agent.encode(obs)}")

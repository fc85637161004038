import gymnasium
import numpy as np
import pytest
from stopping import TINY

import eddict
from eddict.reporting.run import Run
from eddict.store.folder import RunFolder

pytest.importorskip("mujoco")
V5 = {
    "ant": ("Ant-v5", {"include_cfrc_ext_in_observation": False}),
    "half_cheetah": ("HalfCheetah-v5", {}),
}


@pytest.mark.parametrize("name", V5)
def test_it_moves_as_gymnasiums_does_and_ends_only_at_200_steps(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where MuJoCo logs its warnings
    env_id, settings = V5[name]
    theirs = gymnasium.make(env_id, exclude_current_positions_from_observation=False, **settings)
    ours, rng = eddict.make_env(name), np.random.default_rng(0)
    np.testing.assert_array_equal(ours.reset(seed=3)[0], theirs.reset(seed=3)[0])
    for t in range(1, 201):
        action = rng.uniform(-1, 1, ours.action_space.shape).astype(np.float32)
        obs, _, terminated, truncated, info = ours.step(action)
        np.testing.assert_allclose(obs, theirs.step(action)[0], atol=1e-9)
        assert (terminated, truncated) == (False, t == 200)
    assert info["position"].tolist() == obs[: 2 if name == "ant" else 1].tolist()


def test_policy_coverage_counts_the_cells_of_the_paths_that_are_drawn(tmp_path):
    eddict.train("half_cheetah", method="random_held", out=tmp_path, **TINY)
    folder = RunFolder(tmp_path)
    paths = Run.read("run", tmp_path).read_paths()
    assert paths.shape == (48, 200, 1)
    assert folder.read_summary()["policy_coverage"] == len(np.unique(np.floor(paths)))
    assert "Each line holds one skill" in folder.report.read_text()
    assert eddict.video(tmp_path, steps=3).stat().st_size > 10_000


def test_a_blow_up_is_named_and_keeps_a_checkpoint(tmp_path, monkeypatch):
    class Unstable(gymnasium.Wrapper):
        steps = 0

        def step(self, action):
            self.steps += 1
            if self.steps == 600:
                self.unwrapped.data.qvel[:] = 1e12
            return super().step(action)

    def make():
        return Unstable(eddict.make_env("half_cheetah"))

    monkeypatch.chdir(tmp_path)
    with pytest.raises(eddict.UsageError, match="at step 200 of an episode: the simulation blew"):
        eddict.train(make, method="random", out="run", **TINY | {"frames": 4000})
    assert eddict.load("run").frames == 4 * 580

import importlib.util
from pathlib import Path

import pytest

from eddict import UsageError
from eddict.studies.design import read_design

SMALLEST = 'envs = ["u_maze", "CartPole-v1"]\nmethods = ["eddict", "rnd"]\nseeds = [0, 1]\n'
SMALLEST += "frames = 5_000_000\n"


@pytest.fixture
def runs_of(tmp_path):
    def read(text, scale=1, **overrides):
        path = tmp_path / "study.toml"
        path.write_bytes(text.encode())
        return {run.name: run.settings for run in read_design(path, overrides, scale).runs}

    return read


def test_four_keys_give_every_combination(runs_of):
    runs = runs_of(SMALLEST)
    assert len(runs) == 8
    expected = {"env": "u_maze", "method": "rnd", "seed": 1, "frames": 5_000_000}
    assert runs["u_maze-rnd-seed1"] == expected


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SMALLEST.replace("\n", "\r\n"),
        SMALLEST.replace("5_000_000", '"5M"'),
        SMALLEST.replace("5_000_000", "5e6"),
        SMALLEST.upper(),
        SMALLEST.lower().replace("u_maze", "U-Maze"),
        SMALLEST.replace("[0, 1]", '[0, "1", 1]').replace('"rnd"', '"rnd", "RND"'),
    ],
)
def test_a_file_as_people_save_it_is_the_same_study(runs_of, text):
    assert runs_of(text) == runs_of(SMALLEST)


def test_each_variant_changes_its_own_settings_and_repeats_no_run(runs_of):
    variants = (
        "[[variant]]\n[[variant]]\noption_discount_rate = 0\n[[variant]]\nwidth = 8\nframes = 9\n"
    )
    assert list(runs_of(SMALLEST + variants, seed=0, env="u_maze")) == [
        "u_maze-eddict-seed0",
        "u_maze-rnd-seed0",
        "u_maze-eddict-option_discount_rate=0.0-seed0",
        "u_maze-eddict-frames=9-width=8-seed0",
        "u_maze-rnd-frames=9-width=8-seed0",
    ]
    with pytest.raises(UsageError, match=r"each headed \[\[variant]]"):
        runs_of(SMALLEST + "[variant]\nwidth = 8\n")


def test_a_sweep_applies_to_the_methods_that_have_the_setting(runs_of):
    runs = runs_of(SMALLEST + "code_dim = [2, 4]\n[for.RND]\nframes = 7\n", seed=5, env="u_maze")
    assert {name: run["frames"] for name, run in runs.items()} == {
        "u_maze-eddict-code_dim=2-seed5": 5_000_000,
        "u_maze-eddict-code_dim=4-seed5": 5_000_000,
        "u_maze-rnd-seed5": 7,
    }


def test_scale_shrinks_the_budget_and_its_periods_alike(runs_of):
    run = runs_of(SMALLEST, scale=0.01)["u_maze-eddict-seed0"]
    assert (run["frames"], run["eval_every"], run["log_every"]) == (50_000, 2500, 200)


def test_the_protocol_that_a_spelling_implies_is_kept_apart(runs_of):
    text = 'envs = ["pong", "ALE/Pong-v5"]\nmethods = ["random"]\nseeds = [0]\nframes = 1\n'
    assert [run.get("sticky_actions") for run in runs_of(text).values()] == [None, 0.25]


def test_no_name_leaves_the_folder_or_meets_another(runs_of):
    values = """['{"a": "../../x"}', '{"a": "__/__/x"}', '{"a": "<script>"}']"""
    text = f'envs = ["toys:Line"]\nmethods = ["random"]\nseeds = [0]\nenv_kwargs = {values}\n'
    names = runs_of(text.replace('"a"', '"at"'))
    assert len(names) == 3
    assert not set("/<>:\"' ") & set("".join(names))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("frames", "frmaes", "unknown key 'frmaes'; the nearest is 'frames'"),
        ("methods", "method", "needs a list of methods; did you mean it by 'method'"),
        ("[0, 1]", "3", "seeds must be a list"),
        ('"rnd"', '"rdn"', "the nearest is 'rnd'"),
        ("u_maze", "u_mase", "the nearest is 'u_maze'"),
        ("frames = 5_000_000", "width = [8, 0]", "eddict on u_maze: width must be at least 1"),
        ("frames = 5_000_000", "[for.edict]", "the nearest is 'eddict'"),
        ("frames = 5_000_000", "workers = 2", "give it as a flag"),
        ("frames = 5_000_000", f"width = {[*range(1, 8000)]}", "more than 10,000 runs"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_refused_with_its_cause(runs_of, old, new, message):
    with pytest.raises(UsageError, match=message):
        runs_of(SMALLEST.replace(old, new))


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("studies/*.toml")), ids=str)
def test_a_shipped_study_is_sound_at_full_size_and_on_a_laptop(path):
    if path.stem == "point_mass" and not importlib.util.find_spec("mujoco"):
        pytest.skip("needs the mujoco extra")
    small = read_design(path, {"preset": "fast", "seed": 0}, scale=1e-4)
    assert len(read_design(path, {}).runs) >= 3 * len(small.runs) > 0


def test_a_learners_setting_goes_only_to_the_runs_that_have_that_learner(tmp_path):
    (file := tmp_path / "study.toml").write_text(
        'envs = ["u_maze", "Pendulum-v1"]\nmethods = ["eddict"]\nseeds = [0]\n'
        "expectile = [0.2, 0.4]"
    )
    learners = [run.variant.learner for run in read_design(file, {}).runs]
    assert [getattr(learner, "expectile", None) for learner in learners] == [None, 0.2, 0.4]

from fabricated import groups_in, write_run, write_seeds


def sizes(root):
    return {(group.env, group.label): len(group.runs) for group in groups_in(root)}


def test_where_a_run_is_computed_and_how_often_it_logs_split_nothing(tmp_path):
    write_run(tmp_path / "a", {}, seed=0)
    write_run(tmp_path / "b", {}, seed=1, workers=8, cluster="auto", actors=3, log_every=7)
    assert sizes(tmp_path) == {("u_maze", "eddict"): 2}


def test_variants_are_labelled_by_the_settings_that_differ_known_or_not(tmp_path):
    write_seeds(tmp_path, [1, 2], code_dim=2, width=64)
    write_seeds(tmp_path, [1], code_dim=4, width=64, novelty=[1, 2])
    write_seeds(tmp_path, [1], method="vic", width=8)
    assert sizes(tmp_path) == {
        ("u_maze", "eddict (code_dim=2)"): 2,
        ("u_maze", "eddict (code_dim=4, novelty=[1, 2])"): 1,
        ("u_maze", "vic"): 1,
    }


def test_a_preset_stands_for_the_settings_that_it_changes(tmp_path):
    write_seeds(tmp_path, [1], preset="fast", width=64)
    write_seeds(tmp_path, [1], preset="paper", width=512)
    assert [g.label for g in groups_in(tmp_path)] == [
        "eddict (preset=fast)",
        "eddict (preset=paper)",
    ]


def test_budgets_and_protocols_are_never_pooled(tmp_path):
    for seed, frames in enumerate([1000, 1010, 2000]):
        write_run(tmp_path / f"timed{seed}", {"train_frames": frames}, seed=seed, frames=0)
    for frames in (1_000_000, 1_000_001):
        write_seeds(tmp_path, [1], env="pong", frames=frames, sticky_actions=0.25)
    write_seeds(tmp_path, [1], env="pong")
    assert sizes(tmp_path) == {
        ("pong (sticky_actions=0.0)", "eddict (frames=1k)"): 1,
        ("pong (sticky_actions=0.25)", "eddict (frames=1000001)"): 1,
        ("pong (sticky_actions=0.25)", "eddict (frames=1M)"): 1,
        ("u_maze", "eddict (frames=0) at 1k frames"): 2,
        ("u_maze", "eddict (frames=0) at 2k frames"): 1,
    }


def test_a_copy_counts_once_and_the_finished_one_is_kept(tmp_path):
    write_run(tmp_path / "a")
    write_run(tmp_path / "b", {"return": 3})
    write_run(tmp_path / "c", {"return": 3})
    [group] = groups_in(tmp_path)
    assert group.values("return") == [3]
    assert {run.name for run in group.repeats} == {"a", "c"}

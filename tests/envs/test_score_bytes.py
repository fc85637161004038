from pathlib import Path

import numpy as np
import pytest

import eddict
import eddict.cli
from eddict.envs.atari.game import Atari
from eddict.envs.atari.positions import POSITION_BYTES
from eddict.envs.atari.score_bytes import SCORE_BYTES
from eddict.envs.catalog import specify

FIXTURES = Path(__file__).parents[1] / "fixtures"


def held_actions(env, steps):
    return np.random.default_rng(1).integers(env.action_space.n, size=steps // 4).repeat(4)


def score_in(game, ram):
    counters = ram[list(SCORE_BYTES[game].counters)].tolist()
    if game == "pong":
        return counters[1] - counters[0]
    digits = [f"{byte:02x}" for byte in counters]  # binary-coded decimal
    if game == "boxing":
        return int(digits[0]) - int(digits[1])
    return int("".join(digits[::-1] if game in ("bowling", "ms_pacman") else digits))


@pytest.mark.parametrize("game", SCORE_BYTES)
def test_the_counters_hold_the_score_and_only_the_observation_loses_it(game):
    env = eddict.make_env(game, obs="ram", hide_score=True)
    hidden = np.isin(np.arange(128), sum(SCORE_BYTES[game], ()))
    assert not hidden[list(POSITION_BYTES.get(game, ()))].any()
    assert not env.reset(seed=0)[0][hidden].any()
    first, total, payments = score_in(game, env.ale.getRAM()), 0, 0
    if game == "montezuma_revenge":  # where random play never scores
        for address, value in {19: 0x12, 20: 0x34, 21: 0x56}.items():
            env.ale.setRAM(address, value)
    for action in held_actions(env, 4000):
        obs, reward, terminated, _, _ = env.step(action)
        if terminated:
            env.reset()
            total = 0
            continue
        ram, total, payments = env.ale.getRAM(), total + reward, payments + (reward != 0)
        assert score_in(game, ram) - first == total
        np.testing.assert_array_equal(obs, np.where(hidden, 0, ram))
        if payments == (1 if game == "montezuma_revenge" else 3):
            return
    pytest.fail("the game paid too seldom to tell")


# Boxing's opponent fights by the score, so there another score is another game.
@pytest.mark.parametrize("game", sorted(SCORE_BYTES.keys() - {"boxing"}))
def test_another_score_gives_the_same_observations(game):
    def play(flips):
        env.load_state(start)
        for address, bits in flips.items():
            env.ale.setRAM(address, int(env.ale.getRAM()[address]) ^ bits)
        seen, rewards, *_ = zip(*map(env.step, held_actions(env, 8)), strict=True)
        return np.array(seen), sum(rewards)

    env = eddict.make_env(game, obs="ram", hide_score=True)
    env.reset(seed=0)
    for action in held_actions(env, 100):
        env.step(action)
    start = env.save_state()
    seen, reward = play({})
    rules = {"berzerk": [1, 90, 119], "ms_pacman": [123]}.get(game, [])  # of an extra life
    for address in SCORE_BYTES[game].counters:
        # Yars' Revenge changes its rules at 70,000 points.
        other_seen, other_reward = play({address: 0x01 if game == "yars_revenge" else 0x11})
        assert other_reward != reward
        assert set(np.nonzero(other_seen != seen)[1].tolist()) <= set(rules)


def test_the_protocol_says_so_and_workers_hide_it_too():
    spec = specify({"env": "seaquest", "obs": "ram", "hide_score": True})
    assert spec.protocol.startswith("128 bytes of RAM with the score hidden (5 bytes), 18 actions")
    assert "score" not in specify({"env": "seaquest", "obs": "ram"}).protocol
    env = spec.simulator.make()
    env.reset(seed=0)
    env.ale.setRAM(58, 0x20)
    assert env.step(0)[0][58] == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"env": "alien", "obs": "ram"}, "where alien keeps its score. It knows: berzerk, "),
        ({"env": "seaquest"}, "not pixels; choose obs 'ram'"),
        ({"env": "u_maze"}, "hide_score does not apply to u_maze"),
        ({"env": "CartPole-v1"}, "hide_score does not apply to CartPole-v1"),
    ],
)
def test_a_score_that_cannot_be_hidden_is_refused(settings, message):
    with pytest.raises(eddict.UsageError, match=message):
        eddict.make_env(**settings, hide_score=True)


@pytest.mark.usefixtures("_no_report")
def test_a_run_keeps_the_setting_for_evaluation_and_video(tmp_path, monkeypatch):
    flags = "--env breakout --obs ram --hide-score --method random --frames 80 --envs 1"
    command = ["train", *flags.split(), "--eval-episodes", "1", "--quiet", "--out", str(tmp_path)]
    assert eddict.cli.main(command) == 0
    agent = eddict.load(tmp_path)
    assert "score hidden" in agent.specify().protocol
    assert "score hidden" not in agent.specify(hide_score=False).protocol

    filmed, observe = [], Atari._observe

    def observe_a_score(env):
        env.ale.setRAM(77, 0x05)
        filmed.append(observe(env))
        return filmed[-1]

    monkeypatch.setattr(Atari, "_observe", observe_a_score)
    eddict.video(tmp_path, steps=2)
    assert [obs[77] for obs in filmed] == [0, 0, 0]


def test_an_agent_saved_without_the_setting_sees_the_score():
    assert "hide_score" not in (FIXTURES / "agent_format_1/agent.json").read_text()
    assert eddict.load(FIXTURES / "agent_format_1").env.hide_score is False

from pathlib import Path

import numpy as np

import eddict

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_an_agent_of_format_1_still_maps_and_acts_as_it_did():
    agent, states = eddict.load(FIXTURES / "agent_format_1"), [[0, 0, 0, 0], [0.5, -0.8, 0.3, 0.1]]
    np.testing.assert_allclose(
        agent.encode(states), [[0.49565, -0.23117], [-0.2102, 0.07768]], atol=1e-4
    )
    offsets = ([1, 0], [0, 1], [-1, 0], [0, -1])
    assert [agent.option(offset)(states[0]) for offset in offsets] == [6, 7, 7, 6]
    assert agent.reacher(states[1])(states[0]) in range(9)


def test_an_agent_that_warmed_up_in_0_2_0_still_maps_and_acts_as_it_did():
    agent = eddict.load(FIXTURES / "run_0.2.0")
    states = (np.arange(8 * 128).reshape(8, 128) * 7 % 251).astype(np.uint8)
    np.testing.assert_allclose(agent.encode(states[0]), 0.6335, atol=1e-4)
    assert [*map(agent.explorer(seed=0, epsilon=0), states)] == [0, 8, 0, 0, 0, 0, 0, 8]

import dataclasses

import numpy as np
import pytest
from scipy.special import logit

import eddict
from eddict.learning.control import Prediction

CLIFF = {"env": "toys:Cliff", "position": "place"}


def test_risk_and_loss_of_control_by_hand():
    prediction = Prediction(
        logit(np.array([0.9, 0.87, 0.33])), logit(np.array([0.1, 0.3, 0.0001])), None
    )
    np.testing.assert_allclose(prediction.risk, [0, 0.03**2 / 0.06, 0.57**2 / 0.6], rtol=1e-4)
    assert prediction.uncontrollable == pytest.approx(0.75)


@pytest.mark.usefixtures("_no_report", "_optimised")
@pytest.mark.parametrize(
    "method",
    [{"predictor": "sparse"}, pytest.param({"method": "rvic"}, marks=pytest.mark.slow)],
    ids=["eddict", "rvic"],
)
def test_the_value_of_control_keeps_any_method_alive(method, tmp_path):
    small = {"envs": 32, "batch_size": 16, "width": 64, "eval_every": 0, "eval_episodes": 1}
    settings = CLIFF | small | method | {"explore": "uniform", "risk_penalty": 8, "frames": "100k"}
    agent = eddict.train(**settings, out=tmp_path, quiet=True)

    def steps(risk_penalty):
        network = agent.policy.network
        weighed = dataclasses.replace(network.learner, risk_penalty=risk_penalty)
        policy = dataclasses.replace(agent.policy, network=network.clone(learner=weighed))
        return (
            dataclasses.replace(agent, policy=policy)
            .evaluate(10, **CLIFF, episode_steps=3000)
            .figures()["episode_steps"]
        )

    assert steps(8) > 1.5 * steps(1e-9)

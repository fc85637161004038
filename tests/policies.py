from eddict.acting.policy import Policy
from eddict.learning.learners.q_lambda import QLambda
from eddict.learning.network import Network
from eddict.learning.parts import NetworkSettings


def policy_for(spec, method, steps=5, **learner):
    return Policy(Network(NetworkSettings(width=8), method, QLambda(**learner), spec.spaces), steps)

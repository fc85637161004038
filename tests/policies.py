from eddict.acting.policy import Policy
from eddict.learning.network import Network
from eddict.learning.parts import NetworkSettings


def policy_for(spec, method, steps=5):
    return Policy(Network(NetworkSettings(width=8), method, spec.spaces), steps)

"""The learners, one file each. Any of them can train any method."""

from eddict.learning.learners.actor_critic import ActorCritic
from eddict.learning.learners.interface import Learner
from eddict.learning.learners.q_lambda import QLambda

__all__ = ["LEARNERS", "Learner"]

LEARNERS: dict[str, type[Learner]] = {"q_lambda": QLambda, "actor_critic": ActorCritic}

"""The agent's network: torsos, and the heads that the method and the learner ask for."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import numpy as np

from eddict.envs.spec import Spaces
from eddict.learning.control import Prediction
from eddict.learning.learners.interface import Learner
from eddict.learning.method import Method
from eddict.learning.normaliser import Normaliser
from eddict.learning.parts import NetworkSettings, Parts
from eddict.learning.torsos import windows
from eddict.learning.unroll import Unroll

Weights = Any  # a network's Flax variables: trained parameters and running statistics


class Features(NamedTuple):
    frames: jax.Array  # [B, S + stack - 1, ...], as the method sees them
    method: jax.Array  # [B, S, F]
    learner: jax.Array  # [B, S, F']


class Network(nn.Module):
    """Hashable, so it can be a static argument of compiled functions."""

    settings: NetworkSettings
    method: Method
    learner: Learner
    spaces: Spaces

    def setup(self) -> None:
        s = self.settings
        parts = Parts(s, self.spaces)
        self.normaliser = Normaliser(self.spaces.frame_shape, self.spaces.blocks)
        # Only Q's layers are normalised: in a predictor, that bends the map.
        self.torso = parts.torso(s.layer_norm and s.shared_torso)
        self.q_torso = None if s.shared_torso else parts.torso(s.layer_norm)
        self.heads = self.method.heads(parts)
        for name, layer in self.learner.layers(self).items():
            setattr(self, name, layer)

    def observe(self, frames: jax.Array) -> None:
        """Updates the running statistics from [B, ...] frames."""
        if self.settings.normalise:
            self.normaliser.observe(frames)

    def embed(self, frames: jax.Array) -> Features:
        """[B, S + stack - 1, ...] consecutive frames -> the features of S observations."""
        if self.settings.normalise:
            x = self.normaliser(frames)
        else:
            x = frames / 255 if self.spaces.dtype == "uint8" else frames
        features = self.torso(self._for_method(x))
        seen = self._for_method(frames if self.method.sees_bytes(self.spaces) else x)
        if not self.learner.has_torso(self.spaces):
            q = windows(x, self.spaces.stack)
        else:
            q = features if self.q_torso is None else self.q_torso(x)
        return Features(seen, features, self.learner.features(self, frames, q))

    def encode(self, frames: jax.Array) -> jax.Array | None:
        """Frames as for `embed` -> [B, S, d] codes, if the method has any."""
        features = self.embed(frames)
        return self.method.encode(self.heads, features.frames, features.method)

    def control_prediction(self, frames: jax.Array) -> Prediction | None:
        """Frames as for `embed` -> what either part has learned about keeping control."""
        features = self.embed(frames)
        own = self.method.control_prediction(self.heads, features.frames, features.method)
        return own or self.learner.control_prediction(self, features.learner)

    def as_method_sees(self, unroll: Unroll, features: Features) -> Unroll:
        """With the frames and the kind of actions that the method asks for."""
        if self.spaces.action_size and not self.method.reads_real_actions:
            unroll = unroll._replace(actions=self.spaces.nearest_listed(unroll.actions))
        return unroll._replace(frames=features.frames)

    def _for_method(self, frames: jax.Array) -> jax.Array:
        if not self.spaces.method_inputs:
            return frames
        return frames * np.isin(np.arange(self.spaces.frame_size), self.spaces.method_inputs)

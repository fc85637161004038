"""APT: Liu and Abbeel (2021), "Behavior From the Void: Unsupervised Active Pre-Training"."""

from dataclasses import dataclass

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from eddict.errors import UsageError
from eddict.learning.method import Heads, Lesson
from eddict.learning.parts import Parts
from eddict.learning.unroll import Unroll
from eddict.methods.parts.novelty import SOFT, UNSTANDARDISED, Moments, NoveltyMethod
from eddict.settings import setting

MAX_SHIFT = 4  # pixels
TEMPERATURE = 0.07


class RandomShift(nn.Module):
    """Moves each row of [B, stack, rows, columns, channels] frames by a few pixels."""

    @nn.compact
    def __call__(self, frames: jax.Array) -> jax.Array:
        margin = (MAX_SHIFT, MAX_SHIFT)
        padded = jnp.pad(frames, ((0, 0), (0, 0), margin, margin, (0, 0)), mode="edge")
        corners = jax.random.randint(self.make_rng(), (len(frames), 2), 0, 2 * MAX_SHIFT + 1)
        return jax.vmap(lambda x, at: jax.lax.dynamic_slice(x, (0, *at, 0), frames.shape[1:]))(
            padded, corners
        )


def contrastive_loss(views: jax.Array) -> jax.Array:
    """SimCLR's loss on [2n, E] embeddings, where rows i and n + i show the same observation."""
    unit = views * jax.lax.rsqrt(jnp.sum(views**2, axis=-1, keepdims=True) + 1e-12)
    logits = unit @ unit.T / TEMPERATURE - 1e9 * jnp.eye(len(views))
    twins = jnp.roll(jnp.arange(len(views)), len(views) // 2)
    return optax.softmax_cross_entropy_with_integer_labels(logits, twins).mean()


def neighbour_distances(points: jax.Array, valid: jax.Array, k: int, stride: int) -> jax.Array:
    """[B, T, E] -> [B, T]: the mean distance to the k nearest `valid` points of other unrolls.

    A point's own unroll is left out, or its neighbours would just be the adjacent steps.
    """
    others = points[:, ::stride]
    squares = (
        jnp.sum(points**2, axis=-1)[..., None, None]
        + jnp.sum(others**2, axis=-1)
        - 2 * jnp.einsum("bte,cse->btcs", points, others)
    )
    left_out = jnp.eye(len(points), dtype=bool)[:, None, :, None] | ~valid[:, ::stride]
    squares = jnp.where(left_out, jnp.inf, squares.clip(0)).reshape(*points.shape[:2], -1)
    nearest = -jax.lax.top_k(-squares, min(k, squares.shape[-1]))[0]
    found = jnp.isfinite(nearest)
    return jnp.sqrt(nearest).sum(-1, where=found) / jnp.maximum(found.sum(-1), 1)


@dataclass(frozen=True)
class Apt(NoveltyMethod):
    """Pays log(1 + distance to the nearest states in the batch): an estimate of entropy.

    Distances are between contrastive embeddings of images, or between vector observations.
    """

    neighbours: int = setting(12, "k, the nearest neighbours that are counted", 1, 256)
    # Only every so many steps can be a neighbour.
    neighbour_stride: int = setting(5, low=1, high=1000)

    presets = {
        "paper": UNSTANDARDISED | {"embedding_size": 256, "neighbour_stride": 1},
        "fast world": SOFT,
    }

    def heads(self, parts: Parts) -> Heads:
        if not parts.spaces.is_image:
            return {"moments": Moments()}
        phi = parts.network(self.embedding_size)
        return {"moments": Moments(), "phi": phi, "shift": RandomShift()}

    def step_reward(self, heads: Heads, unroll: Unroll, features: jax.Array) -> jax.Array:
        if len(unroll.valid) < 2:
            raise UsageError(
                "apt's reward is a distance to the other steps of a batch; give several"
            )
        return super().step_reward(heads, unroll, features)

    def learn(self, heads: Heads, unroll: Unroll, features: jax.Array) -> Lesson:
        points, loss = unroll.frames[:, 1:], jnp.zeros(())
        if "phi" in heads:
            first = unroll.frames[:, : -unroll.steps]
            loss = contrastive_loss(heads["phi"](heads["shift"](jnp.vstack([first, first])))[:, 0])
            points = jax.lax.stop_gradient(heads["phi"](points))
        distances = neighbour_distances(
            points, unroll.valid, self.neighbours, self.neighbour_stride
        )
        usual, _ = heads["moments"](distances, unroll.valid)
        return self.lesson(unroll, jnp.log1p(distances / (usual + 1e-12)), loss)

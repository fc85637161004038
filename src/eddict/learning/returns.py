"""Multi-step returns."""

import jax
import jax.numpy as jnp


def q_lambda_returns(
    r_t: jax.Array, discount_t: jax.Array, q_t: jax.Array, lambda_t: jax.Array, alpha: float = 0.0
) -> jax.Array:
    """The [B, T] targets of Peng's Q(λ), or of its soft form if α > 0.

        G_t = r_t + discount_t ((1 - λ_t) v_t + λ_t (G_{t+1} + α H_t))

    [B, T, actions] `q_t` belongs to the state that step t leads to. v = α logsumexp(q / α), and H
    is the entropy of softmax(q / α); as α falls to 0 they become max q and nothing. The last step
    bootstraps from v alone, and traces are not cut at exploratory actions.
    """
    v_t, bonus_t = q_t.max(-1), jnp.zeros(q_t.shape[:-1])
    if alpha:
        logits = (q_t - v_t[..., None]) / alpha
        v_t += alpha * jax.nn.logsumexp(logits, axis=-1)
        bonus_t = alpha * jax.scipy.special.entr(jax.nn.softmax(logits)).sum(-1)

    def backwards(g_next: jax.Array, step: tuple[jax.Array, ...]) -> tuple[jax.Array, jax.Array]:
        r, discount, v, bonus, lambda_ = step
        g = r + discount * ((1 - lambda_) * v + lambda_ * (g_next + bonus))
        return g, g

    steps = tuple(jnp.transpose(x) for x in (r_t, discount_t, v_t, bonus_t, lambda_t))
    return jax.lax.scan(backwards, v_t[:, -1] - bonus_t[:, -1], steps, reverse=True)[1].T


def n_step_returns(
    r_t: jax.Array, discount_t: jax.Array, valid: jax.Array, start: jax.Array, n: int
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The parts of G = R + D v(s_end), for [B, m] steps at which returns `start` in [B, T] rows.

    R sums up to n discounted rewards, and stops at a row's last `valid` step. Returns R, D and end.
    """
    end = jnp.minimum(start + n, valid.sum(1, keepdims=True))
    rewards, discount = jnp.zeros(start.shape), jnp.ones(start.shape)
    for t in (start + k for k in range(min(n, r_t.shape[1]))):
        r, gamma = (jnp.take_along_axis(x, t, axis=1, mode="clip") for x in (r_t, discount_t))
        rewards += jnp.where(t < end, discount * r, 0)
        discount *= jnp.where(t < end, gamma, 1)
    return rewards, discount, end

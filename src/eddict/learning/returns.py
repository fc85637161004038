"""Multi-step returns."""

import jax
import jax.numpy as jnp


def peng_returns(
    r_t: jax.Array, discount_t: jax.Array, v_t: jax.Array, lambda_t: jax.Array
) -> jax.Array:
    """The targets of Peng's Q(λ). Every array is [B, T].

        G_t = r_t + discount_t ((1 - λ_t) v_t + λ_t G_{t+1})

    where v_t is the greedy value of the state that step t leads to. The last step bootstraps
    from v alone, and traces are not cut at exploratory actions.
    """

    def backwards(g_next: jax.Array, step: tuple[jax.Array, ...]) -> tuple[jax.Array, jax.Array]:
        r, discount, v, lambda_ = step
        g = r + discount * ((1 - lambda_) * v + lambda_ * g_next)
        return g, g

    steps = tuple(jnp.transpose(x) for x in (r_t, discount_t, v_t, lambda_t))
    return jax.lax.scan(backwards, v_t[:, -1], steps, reverse=True)[1].T

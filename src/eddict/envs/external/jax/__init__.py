"""Users' pure-JAX environments, and those of gymnax and Brax."""

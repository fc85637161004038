"""Environments. Importing this package loads no JAX, so worker processes start quickly."""

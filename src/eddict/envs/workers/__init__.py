"""The processes that step every environment that is not pure JAX."""

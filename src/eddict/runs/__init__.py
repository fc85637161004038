"""A run: its configuration, its schedule and its folder."""

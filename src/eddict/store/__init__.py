"""Runs and agents on disk. It knows nothing of training."""

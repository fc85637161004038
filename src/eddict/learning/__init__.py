"""The one learner that every method shares, and the interface that a method fills in."""

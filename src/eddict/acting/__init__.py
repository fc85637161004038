"""Playing: the one actor, which gathers experience for the learner and for the evaluator."""

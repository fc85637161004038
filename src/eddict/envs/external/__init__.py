"""Users' Gymnasium environments."""

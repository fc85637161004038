"""Settings, and the loop that trains, saves and evaluates."""

"""The built-in environments that MuJoCo simulates."""

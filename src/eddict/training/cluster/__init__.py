"""Acting on a Ray cluster. Import `connection` and connect before anything else here."""

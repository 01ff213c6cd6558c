"""Play any environment by hand, and record and replay the games."""

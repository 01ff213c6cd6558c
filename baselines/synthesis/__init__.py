"""A language model writes a policy or a world model, which is checked in a sandbox and revised."""

"""What every family shares: the environment base, auto-reset, the registry and rollouts."""

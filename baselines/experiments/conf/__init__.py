"""Hydra's config files. The `environment` group is made from the registry."""

"""Overlap tests and transforms, shared by the continuous worlds."""

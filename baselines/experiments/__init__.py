"""Experiments in the form that RoboCode's users type, and reports over them."""

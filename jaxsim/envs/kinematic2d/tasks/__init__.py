"""The six tasks. Each gives its scene, any special rule, and its goal."""

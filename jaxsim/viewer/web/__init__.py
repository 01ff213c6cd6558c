"""The web viewer: a page, and a server for SI2 Maze's protocol."""

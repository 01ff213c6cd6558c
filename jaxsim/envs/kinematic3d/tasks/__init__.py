"""One module for each of KinDER's 3D tasks."""

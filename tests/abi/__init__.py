"""Farside among MPI libraries: the right one, the wrong one, and none that it can reach."""

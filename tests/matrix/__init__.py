"""One installation on the MPI libraries that people have, and Farside on another processor."""

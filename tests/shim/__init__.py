"""Tests of the MPI one-sided shim."""

"""Runs the test suite. Each folder of tests/ lists its tests in a cases.py."""

from .jobs import MIXED, NATIVE, MESSAGES, SHARED, TINY, TWO_HOSTS, Job, Place, shared_out
from .model import FULL, Failure, Result, Setup, Skip, Test, execute, require

__all__ = [
    "FULL",
    "MESSAGES",
    "MIXED",
    "NATIVE",
    "SHARED",
    "TINY",
    "TWO_HOSTS",
    "Failure",
    "Job",
    "Place",
    "Result",
    "Setup",
    "Skip",
    "Test",
    "execute",
    "require",
    "shared_out",
]

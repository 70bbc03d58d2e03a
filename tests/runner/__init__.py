"""Runs the test suite. Each folder of tests/ lists its tests in a cases.py."""

from .jobs import MIXED, NATIVE, NATIVE_HOSTS, MESSAGES, SHARED, TINY, TWO_HOSTS
from .jobs import Job, Place, shared_out
from .model import FULL, Failure, Result, Setup, Skip, Test, execute, require

__all__ = [
    "FULL",
    "MESSAGES",
    "MIXED",
    "NATIVE",
    "NATIVE_HOSTS",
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

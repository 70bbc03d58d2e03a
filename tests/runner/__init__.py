"""Runs the test suite. Each folder of tests/ lists its tests in a cases.py."""

from .jobs import MIXED, NATIVE, MESSAGES, SHARED, TINY, TWO_HOSTS, Job, Place
from .model import Failure, Result, Setup, Skip, Test, execute, require

__all__ = [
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
]

"""Tests of allocated and attached memory."""

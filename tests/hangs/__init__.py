"""Hang reports."""

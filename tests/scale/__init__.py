"""Costs that must not grow with the job: simulated up to a million ranks, and on real ones."""

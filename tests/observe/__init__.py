"""The profile, its report, and the explanation of hangs."""

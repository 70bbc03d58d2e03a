"""Programs that work without Farside, and must go on working with it."""

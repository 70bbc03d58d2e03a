"""The farside command, and Farside as a package."""

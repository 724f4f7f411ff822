"""Region series."""

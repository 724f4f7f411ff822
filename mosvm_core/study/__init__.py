"""The saved study and the exported classifier."""

"""The mosvm command."""

"""The Decide page's steps, one a module."""

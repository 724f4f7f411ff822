"""Where and when a validation's tasks run."""

"""What held-out scores show."""

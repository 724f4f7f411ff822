"""The linear and kernel SVMs."""

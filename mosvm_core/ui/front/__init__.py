"""The Front page."""

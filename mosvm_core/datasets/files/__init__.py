"""Folders, zips and uploads."""

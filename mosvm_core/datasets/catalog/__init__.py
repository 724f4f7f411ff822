"""The named data sets: entries, downloads and simulated cohorts."""

"""A study as one HTML file."""

from mosvm_core.report.document import render_report, save_report

__all__ = ["render_report", "save_report"]

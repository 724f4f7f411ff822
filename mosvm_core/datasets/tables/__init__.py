"""Text files and workbooks as typed columns."""

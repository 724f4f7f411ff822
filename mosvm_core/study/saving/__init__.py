"""Study files: their format, and the folder where the dashboard keeps its own."""

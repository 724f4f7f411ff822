"""Files and the catalog, read into a Dataset."""

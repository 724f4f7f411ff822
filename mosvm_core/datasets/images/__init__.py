"""NIfTI images: layouts, cleaning and atlases."""

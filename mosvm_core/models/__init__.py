"""scikit-learn estimators, and the registry that names them."""

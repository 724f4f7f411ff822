"""Plans, folds, permutations and subgroups."""

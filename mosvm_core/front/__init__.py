"""The three-objective SVM and its Pareto front."""

"""The adaptive SVM ensemble."""

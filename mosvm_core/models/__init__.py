"""scikit-learn estimators, and the registry that names them."""

from mosvm_core.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "adaptive": ["AdaptiveSVMEnsemble"],
        "bsvm": ["BSVM"],
        "elm": ["ELM"],
        "l1svm": ["L1SVM"],
        "method": ["Fitted", "Method"],
        "networks": ["DNNClassifier", "LSTMClassifier", "SCCNNClassifier"],
        "proximal": ["LPSVM", "NSVM", "PSVM", "SSVM"],
        "registry": ["METHODS", "find_methods"],
        "tsvm": ["TSVM"],
    },
)

from .estimators import DNNClassifier as DNNClassifier
from .estimators import LSTMClassifier as LSTMClassifier
from .estimators import SCCNNClassifier as SCCNNClassifier

"""The networks of the Di-LSTM paper. JAX is imported only when one is trained or asked for scores."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

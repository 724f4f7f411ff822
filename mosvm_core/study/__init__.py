"""The saved study and the exported classifier."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.study.record import Study as Study
    from mosvm_core.study.settings import Settings as Settings

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "classifier": ["Classifier", "export_classifier", "load_classifier", "save_classifier"],
        "scoring": ["predict", "read_people"],
        "record": ["Study"],
        "settings": ["Settings"],
        "store": ["load_study", "save_study"],
        "workflow": ["choose", "commit", "reopen", "solve", "start_study"],
    },
)

"""The saved study and the exported classifier."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.selection.settings import Settings as Settings
    from mosvm_core.study.record import Study as Study

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "export.classifier": ["Classifier", "export_classifier", "load_classifier", "save_classifier"],
        "export.scoring": ["predict", "read_people"],
        "record": ["Study"],
        "store": ["load_study", "save_study"],
        "workflow": ["Settings", "choose", "commit", "reopen", "solve", "start_study"],
    },
)

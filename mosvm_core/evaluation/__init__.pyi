from .gathering import validate as validate
from .validation.plan import Plan as Plan
from .validation.record import Validation as Validation

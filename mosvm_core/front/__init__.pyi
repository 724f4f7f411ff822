from .again import same_rays as same_rays
from .curve import two_objective_front as two_objective_front
from .nbi import compute_front as compute_front
from .nbi import refine_front as refine_front
from .record import Front as Front
from .size import require_size as require_size
from .threads import one_core as one_core
from .weighted import solve_weighted as solve_weighted

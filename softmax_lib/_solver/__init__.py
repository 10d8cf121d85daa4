"""The fast solver. The rest of the library imports only these names."""

from softmax_lib._solver.fitting import Optimum, optimum
from softmax_lib._solver.overlap import Separated
from softmax_lib._solver.preconditioner import MAX_PARAMETERS

__all__ = ["MAX_PARAMETERS", "Optimum", "Separated", "optimum"]

"""The fast solver, which docs/solver.md describes. The library imports only these names."""

from softmax_lib._solver.maximum import Maximum, fit_unpenalised
from softmax_lib._solver.optimum import Optimum, fit_penalised
from softmax_lib._solver.overlap import Separated
from softmax_lib._solver.schedule import MAX_PARAMETERS

__all__ = ["MAX_PARAMETERS", "Maximum", "Optimum", "Separated", "fit_penalised", "fit_unpenalised"]

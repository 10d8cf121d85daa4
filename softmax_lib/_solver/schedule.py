"""Which preconditioner to use at each step, and when to build it afresh.

We cannot know how long a fit will last, so we rent before we buy: a better preconditioner is built
once it costs no more than the steps already taken.
"""

from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._solver import preconditioners
from softmax_lib._solver.line_search import Point
from softmax_lib._solver.objective import Objective
from softmax_lib._solver.preconditioners import Preconditioner, Solve, sample_size

MAX_PARAMETERS = 5000  # the order of the largest matrix that is factorised: 200 MB
_WIDE = 200  # with fewer dense columns, the shared matrix costs no more than the diagonal
_STILL_NEEDED = 2  # steps that not even the best preconditioner saves
_LEAST_LEFT = 0.5  # so that what is nearly free is always bought
_SHORT, _CAUTION = 0.05, 10  # a step size that calls for caution, and how much for each nat
_RENEW = 0.5  # what is spent on building the same one afresh, for each step that it has served


def prices(f: Objective) -> dict[Preconditioner, float]:
    """The preconditioners that fit in memory, worst first, and what each costs, in steps.

    The formulas count operations, each weighted by its rough time in nanoseconds.
    """
    (m, n), K, is_sparse = f.X.shape, len(f.free), sparse.issparse(f.X)
    N, entries = f.free.sum() * n, 8 * f.X.nnz if is_sparse else m * n
    step = 7e4 + 3 * m * K + entries * (K + 4) / 17 + 14 * K * n

    def matrix(order: int, rows: float) -> float:
        return (rows * order * (2.5 + order / 200) + order**3 / 100 + 10 * order**2) / step

    rows, draw = sample_size(f, n), (5e4 + 3 * m) / step
    block = matrix(n, rows / 2) + draw  # for one class, half of the rows have no curvature to add
    menu = [
        (preconditioners.diagonal, 2.0, is_sparse or n > _WIDE),
        (preconditioners.shared, matrix(n, rows) + draw, K > 1 and n <= MAX_PARAMETERS),
        (preconditioners.blocks, K * block, K > 1 and K * n * n <= MAX_PARAMETERS**2),
        (preconditioners.sampled, matrix(N, sample_size(f, N)) + 0.5, N <= MAX_PARAMETERS),
        (preconditioners.exact, matrix(N, m), N <= MAX_PARAMETERS),
    ]
    return {kind: price for kind, price, possible in menu if possible}


class Schedule:
    """Holds the present preconditioner. It never goes back to a worse kind."""

    solve: Solve
    #: The slopes from which it was built.
    slopes: Array

    def __init__(self, f: Objective) -> None:
        self.f, self.prices = f, prices(f)
        self.kind = next(iter(self.prices))
        self.steps = self.age = 0

    def preconditioner(self, point: Point, size: float, steps_left: float, renew: bool) -> Solve:
        """The one to use after a step of this size. None is built that costs more than is left."""
        kinds, left = list(self.prices), max(_LEAST_LEFT, steps_left - _STILL_NEEDED)
        affordable = [kind for kind in kinds if self.prices[kind] <= min(1 + self.steps, left)]
        best = max([self.kind, *affordable], key=kinds.index)
        self.steps, self.age = self.steps + 1, self.age + 1
        changes = best is not preconditioners.shared  # the others depend strongly on the point
        due = changes and self.prices[best] <= min(_RENEW * self.age, left)
        if renew or due or self.steps == 1 or best is not self.kind:
            self.kind, self.age = best, 0
            self.slopes = point.slopes if renew or size >= _SHORT else self._cautious(point)
            self.solve = best(self.f, self.slopes)
        return self.solve

    @property
    def fresh(self) -> bool:
        """Whether it was built at the present point."""
        return self.age == 0

    def _cautious(self, point: Point) -> Array:
        """A step that was cut short met curvature which the Hessian did not show.

        A probability of exp(-d) gives no warning of how soon a step would make its class the
        leader. With a softened one, each score moves in proportion to the room that it has.
        """
        caution = min(1, _CAUTION * point.value / len(self.f.y))
        return self.f.minus_J_and_slopes(self.f.softened(point.Z, caution))[1]

"""Comparing a fit with scikit-learn's, whichever release of it is installed."""

import numpy as np
from sklearn.linear_model import LogisticRegression


def sklearn_penalty(strength: float) -> dict[str, float]:
    """The keyword that sets the strength of the L2 penalty in ``LogisticRegression``.

    From scikit-learn 1.10 it is ``alpha``, the strength itself. Before that it was ``C``, which
    is 1 / strength. A strength of 0 means no penalty. For three or more classes the strength is
    our ``l2``, and for two it is ``l2 / 2``. First used in :ref:`sec-digits-test`.

    >>> model = LogisticRegression(**sklearn_penalty(0), tol=1e-8)
    >>> model.fit([[0], [0], [0], [0]], [0, 1, 1, 1]).predict_proba([[0]]).round(3)
    array([[0.25, 0.75]])
    """
    if "alpha" in LogisticRegression().get_params():
        return {"alpha": strength}
    return {"C": 1 / strength if strength else np.inf}

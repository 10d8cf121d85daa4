"""Input is checked here, once, when it enters a public function.

``arrays``     numbers, matrices and weights
``alignment``  the row and column labels of pandas objects
``features``   the dense matrix X
``labels``     y, in each of its forms
``forecasts``  probabilities and scores, with the labels that they are judged against
``frames``     whole problems for the solver, and new rows for a fit; only this one needs SciPy
"""

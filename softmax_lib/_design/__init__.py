"""What ``infer`` and ``infer_formula`` know about their data besides the numbers in X.

``sampling`` holds the weights and clusters, and ``requirements`` what a model must satisfy.
``columns`` describes a plain X, and ``moves`` the ways in which a marginal effect can move it.

The rest serves formulas, and ``infer`` does not import it. ``parsing`` reads a formula,
``variables`` cleans the data, ``evaluation`` calls formulaic, and ``matrix`` builds X for the fit
and for new rows. ``variable_moves`` moves a variable through its terms, with ``derivatives``.
"""

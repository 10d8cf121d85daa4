"""What ``infer`` and ``infer_formula`` know about their data besides the numbers in X.

``sampling`` holds the weights and clusters, and ``requirements`` what a model must satisfy.
``columns`` describes a plain X, and ``moves`` the ways in which a marginal effect can move it.
For a formula, ``parsing`` reads it, ``variables`` cleans the data, ``matrix`` builds X and
``variable_moves`` moves it, with ``derivatives``. Nothing else here imports formulaic.
"""

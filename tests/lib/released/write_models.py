"""Write models.pickle. Run it from a checkout of commit 592fdf7, which supplies softmax_lib:

    PYTHONPATH=. python path/to/write_models.py

Use the oldest supported NumPy and scikit-learn, whose pickles every later release can read.
"""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from softmax_lib import SoftmaxRegression

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    X, cases = rng.normal(1, 2, (60, 2)), {}
    for K in (2, 3):
        y = (X @ rng.normal(0, 0.5, (2, K)) + rng.gumbel(size=(60, K))).argmax(axis=1)
        names = pd.Series(np.array(["bus", "car", "walk"])[y])
        frame = pd.DataFrame(X, columns=["age", "income"])
        for kind, model, given, labels in [
            ("array", SoftmaxRegression(), X, y),
            ("frame", SoftmaxRegression(l2=0), frame, names),
            ("no intercept", SoftmaxRegression(fit_intercept=False), X, y),
            ("pipeline", make_pipeline(StandardScaler(), SoftmaxRegression()), X, y),
        ]:
            model.fit(given, labels)
            methods = ["predict", "predict_proba", "predict_log_proba", "decision_function"]
            answers = {method: getattr(model, method)(given[:8]) for method in methods}
            cases[K, kind] = model, X[:8], answers
    Path(__file__).with_name("models.pickle").write_bytes(pickle.dumps(cases, protocol=4))

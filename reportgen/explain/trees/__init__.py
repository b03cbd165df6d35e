"""Exact explanations of tree ensembles, by compiled kernels. Importing this imports numba.

`X` holds encoded rows, and `column_inputs` names for each of its columns the input that feeds it. Results
have the outputs on the last axis, and are the same to the bit for any `jobs`.
"""

from reportgen.explain.trees.ahead import compile_ahead
from reportgen.explain.trees.alike import margins_of_alike
from reportgen.explain.trees.dependence import ice, margins, surface
from reportgen.explain.trees.pairs import pair_means
from reportgen.explain.trees.shapley import shap_values

__all__ = ["compile_ahead", "ice", "margins", "margins_of_alike", "pair_means", "shap_values", "surface"]

"""How a model responds to its inputs: partial dependence and SHAP. `run` has the steps in order."""

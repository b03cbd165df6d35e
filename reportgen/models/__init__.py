"""Model files and objects of any library, behind the one protocol of `core.model`.

    files/           bytes to an object: formats, hashes and trust
    preprocessing/   what stands before the final estimator, and so what each raw column must be
    libraries/       one adapter for each library's final estimators
    converter        conformed rows to the frame or array that the model was trained on

`loading` runs these in turn, and `adapted` is the result.
"""

from reportgen.models.adapted import AdaptedModel
from reportgen.models.files.reading import current_code, model_sha256
from reportgen.models.loading import adapt_model, load_model
from reportgen.models.questions import check_target

__all__ = ["AdaptedModel", "adapt_model", "check_target", "current_code", "load_model", "model_sha256"]

"""MLflow's `models:/` and `runs:/` addresses, resolved by MLflow itself."""

import io
import os
import re
import warnings
from contextlib import redirect_stderr
from pathlib import Path

from reportgen.common.errors import ModelError
from reportgen.common.extras import require_extra
from reportgen.common.run_scope import scratch_folder
from reportgen.models.failures import failing_as


def fetch(address: str) -> tuple[Path, str]:
    """A copy of the model's directory, and the address with the version that it stands for today."""
    require_extra("mlflow", ("mlflow",), address, ModelError)
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    import mlflow

    if not mlflow.is_tracking_uri_set():  # it would make an empty store in the working folder
        raise ModelError(f"{address} needs to know where MLflow is. Set MLFLOW_TRACKING_URI.")
    remedy = "Check the address, MLFLOW_TRACKING_URI and your credentials."
    with (
        failing_as(f"MLflow cannot give {address}", remedy),
        warnings.catch_warnings(action="ignore"),
        redirect_stderr(io.StringIO()),
    ):
        fixed, shown = address, address
        if found := re.fullmatch(r"models:/([^/@]+)(?:@(.+)|/(\D.*))", address):
            name, alias, stage = found.groups()
            client = mlflow.MlflowClient()
            if alias:
                version = client.get_model_version_by_alias(name, alias).version
            else:
                versions = client.get_latest_versions(name, None if stage.lower() == "latest" else [stage])
                if not versions:
                    raise ModelError(f"No version of {name} is at that stage. Check {address}.")
                version = max(int(each.version) for each in versions)
            fixed, shown = f"models:/{name}/{version}", f"{address}, version {version}"
        folder = Path(mlflow.artifacts.download_artifacts(fixed, dst_path=str(scratch_folder())))
    (folder / "registered_model_meta").unlink(missing_ok=True)  # added in passing, and no part of the model
    return folder, shown

"""A model is saved, logged and loaded as those of MLflow's own flavors are."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow
from mlflow.models import Model
from mlflow.models.model import ModelInfo
from sklearn.utils.validation import check_is_fitted

import demur
from demur._core.files import PathLike, write_json
from demur.errors import InputError
from demur.estimator import CertifiedClassifier, load
from demur.mlflow.environment import requirements_of, write_wheel
from demur.mlflow.signature import signature_of

FLAVOR_NAME = "demur"
_FILE = "model.demur"
_PARAMS = ("method", "evidence", "holdout", "target", "table", "seed", "demur_version")


def save_model(
    model: CertifiedClassifier | PathLike,
    path: PathLike,
    *,
    mlflow_model: Model | None = None,
    extra_pip_requirements: Sequence[str] | PathLike = (),
    **options: Any,
) -> None:
    """Write a fitted classifier, or a `.demur` file, as an MLflow model in the folder `path`.

    The `options` are those of `mlflow.pyfunc.save_model`, such as `input_example` and `metadata`.
    """
    classifier = _classifier(model)
    options = {name: value for name, value in options.items() if value is not None}
    options.setdefault("signature", signature_of(classifier.model_))
    has_own_environment = "pip_requirements" in options or "conda_env" in options
    if not has_own_environment:
        options["pip_requirements"] = requirements_of(classifier.model_, extra_pip_requirements)
    elif extra_pip_requirements:
        options["extra_pip_requirements"] = extra_pip_requirements  # which MLflow then refuses
    mlflow_model = mlflow_model or Model()
    mlflow_model.add_flavor(
        FLAVOR_NAME, demur_version=demur.__version__, model_id=classifier.model_.model_id
    )
    with TemporaryDirectory() as folder:
        file = Path(folder, _FILE)
        if isinstance(model, CertifiedClassifier):
            model.save(file)
        else:
            shutil.copyfile(model, file)
        mlflow.pyfunc.save_model(
            os.fspath(path),
            loader_module="demur.mlflow",
            data_path=str(file),
            mlflow_model=mlflow_model,
            **options,
        )
    write_json(Path(path, "certificate.json"), dict(classifier.certificate_))
    if not has_own_environment:
        write_wheel(Path(path))


def log_model(
    model: CertifiedClassifier | PathLike,
    name: str = "model",
    *,
    artifact_path: str | None = None,
    params: Mapping[str, Any] | None = None,
    **options: Any,
) -> ModelInfo:
    """Log the model and its certificate in the active run, or else in a run of their own.

    The `options` are those of `save_model` and of MLflow's `Model.log`, such as
    `registered_model_name`. `artifact_path` is MLflow's earlier word for `name`.
    """
    classifier = _classifier(model)
    certificate = dict(classifier.certificate_)
    model_id = classifier.model_.model_id
    asked = {key: value for key, value in certificate["settings"].items() if value}
    found = {key: certificate[key] for key in _PARAMS if certificate[key] is not None}
    with nullcontext() if mlflow.active_run() else mlflow.start_run():
        info = Model.log(
            artifact_path=None,
            name=artifact_path or name,
            flavor=demur.mlflow,
            flavor_name=FLAVOR_NAME,
            params={**asked, **found, "demur_model_id": model_id, **(params or {})},
            model=model,
            **options,
        )
        figures = _figures(certificate)
        mlflow.log_metrics(figures, options.get("step"), run_id=info.run_id, model_id=info.model_id)
        mlflow.log_dict(certificate, f"{model_id}/certificate.json", run_id=info.run_id)
    return info


def load_model(model_uri: PathLike, dst_path: str | None = None) -> CertifiedClassifier:
    """Give the classifier that an MLflow model holds. Opening it runs no code."""
    folder = mlflow.artifacts.download_artifacts(os.fspath(model_uri), dst_path=dst_path)
    if FLAVOR_NAME not in Model.load(folder).flavors:
        raise InputError(f"{str(model_uri)!r} was not saved or logged by demur.mlflow.")
    return load(Path(folder, "data", _FILE))


def _figures(certificate: dict[str, Any]) -> dict[str, float]:
    """Give the certificate's numbers, apart from those that are parameters."""
    by_value = {f"value.{key}": figure for key, figure in (certificate["value"] or {}).items()}
    return {
        key: float(figure)
        for key, figure in (certificate | by_value).items()
        if isinstance(figure, int | float) and key not in (*_PARAMS, *certificate["settings"])
    }


def _classifier(model: Any) -> CertifiedClassifier:
    if isinstance(model, str | os.PathLike):
        return load(model)
    if not isinstance(model, CertifiedClassifier):
        raise InputError(
            f"The model must be a CertifiedClassifier or the path of a .demur file, but it is a "
            f"{type(model).__name__}."
        )
    check_is_fitted(model)
    return model

"""Demur's MLflow flavor. Its models hold a `.demur` file, and answer with the decisions."""

from demur.mlflow.flavor import FLAVOR_NAME, load_model, log_model, save_model
from demur.mlflow.pyfunc import _load_pyfunc

__all__ = ["FLAVOR_NAME", "_load_pyfunc", "load_model", "log_model", "save_model"]

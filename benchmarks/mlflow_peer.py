"""Fit LightGBM, and serve it with MLflow. `ledger.py` runs this in MLflow's own environment.

python mlflow_peer.py TABLE.parquet PORT
"""

import os
import sys
from pathlib import Path

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

import mlflow.sklearn
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

X = pd.read_parquet(sys.argv[1])
y = X.pop("outcome")
codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
texts = make_column_selector(dtype_exclude="number")
encoding = make_column_transformer((codes, texts), remainder="passthrough")
model = make_pipeline(encoding, LGBMClassifier(verbose=-1, n_jobs=1)).fit(X, y)
mlflow.sklearn.save_model(model, "peer", pip_requirements=[], serialization_format="cloudpickle")
serving = f"mlflow models serve -m peer --env-manager local --host 127.0.0.1 --port {sys.argv[2]}"
os.execvp("mlflow", serving.split())

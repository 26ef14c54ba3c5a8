"""AutoGluon's bagged trees and linear model, for certify.py. It runs in its own environment:

pip install autogluon.tabular lightgbm pyarrow
"""

import sys
import time

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor

folder = sys.argv[1]
classes = range(int(sys.argv[2]))
train, *others = (pd.read_parquet(f"{folder}/{number}.parquet") for number in range(3))
kind = "binary" if train["outcome"].nunique() == 2 else "multiclass"
start = time.process_time()
predictor = TabularPredictor("outcome", kind, "log_loss", f"{folder}/models", verbosity=0).fit(
    train,
    hyperparameters={"GBM": {}, "RF": {}, "XT": {}, "LR": {}},
    num_bag_folds=5,
    num_cpus=1,
    ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
)
# It drops the rows of very rare classes, which then count as wrongly answered.
crossed = predictor.predict_proba_oof().reindex(train.index, fill_value=0)
for number, said in enumerate([crossed, *map(predictor.predict_proba, others)]):
    np.save(f"{folder}/{number}.npy", said.reindex(columns=classes, fill_value=0).to_numpy(float))
np.save(f"{folder}/seconds.npy", time.process_time() - start)

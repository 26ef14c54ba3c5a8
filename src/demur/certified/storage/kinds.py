"""Importing this registers every class that a model file may hold."""

# ruff: noqa: F401
from importlib import import_module

import demur.certified.model
import demur.certified.propensity
import demur.certified.verifier
import demur.classifiers.blend
import demur.selection.system
import demur.typicalness.mct
import demur.typicalness.sst
from demur.methods.catalogue import CATALOGUE

for method in CATALOGUE.values():
    for module in method.modules:
        import_module(module)

"""Importing this registers every class that a model file may hold."""

# ruff: noqa: F401
import demur.certified.model
import demur.certified.vetting
import demur.classifiers.blend
import demur.classifiers.boosting
import demur.classifiers.c45
import demur.classifiers.forest
import demur.classifiers.lmnc
import demur.classifiers.logistic
import demur.classifiers.naive_bayes
import demur.classifiers.neighbours
import demur.classifiers.qdc
import demur.selection.system
import demur.typicalness.mct
import demur.typicalness.sst

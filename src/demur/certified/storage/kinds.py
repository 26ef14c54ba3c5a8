"""Importing this registers every class that a model file may hold."""

# ruff: noqa: F401
import demur.certified.model
import demur.certified.propensity
import demur.certified.vetting
import demur.classifiers.blend
import demur.classifiers.c45.classifier
import demur.classifiers.logistic
import demur.classifiers.naive_bayes
import demur.classifiers.neighbours.classifier
import demur.classifiers.prtools.lmnc
import demur.classifiers.prtools.pfsvc
import demur.classifiers.prtools.qdc
import demur.classifiers.trees.boosting
import demur.classifiers.trees.forest
import demur.selection.members
import demur.selection.system
import demur.typicalness.mct
import demur.typicalness.sst

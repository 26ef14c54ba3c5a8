"""Typicalness p-values (Smirnov et al.): TCMNN and its MCT and SST ensembles."""

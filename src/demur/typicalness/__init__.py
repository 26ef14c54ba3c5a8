"""TCMNN and its MCT and SST ensembles give typicalness p-values (Smirnov et al.)."""

"""The tables and figures of the `select` analysis, after those of Ruta's paper."""

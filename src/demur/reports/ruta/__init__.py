"""The tables and figures of `select` follow those of Ruta's paper."""

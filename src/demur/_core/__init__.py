"""Plumbing that every layer uses: arrays, files, seeds, threads and the kernel cache."""

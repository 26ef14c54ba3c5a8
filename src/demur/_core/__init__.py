"""Every layer uses this plumbing: arrays, files, seeds, threads and the kernel cache."""

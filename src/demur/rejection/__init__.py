"""What deferring the least reliable cases buys: sweeps, metrics and the certificate."""

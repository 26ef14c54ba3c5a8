"""`demur.config` puts these sections together into a study's configuration."""

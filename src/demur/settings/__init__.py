"""The sections of a study's configuration, which `demur.config` puts together."""

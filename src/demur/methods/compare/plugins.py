"""Finding what is wrong with a study's plug-ins before any job starts."""

from demur.settings.compare import BasePlugin, CompareSettings


def check_plugins(settings: CompareSettings) -> None:
    """Raise an `InputError` for a plug-in that its job could not make. The imports are slow, so a
    study without plug-ins is spared them."""
    if not settings.plugins:
        return
    from demur.methods.building import plugin_base
    from demur.methods.compare.scoring import plugin_machine

    for base in settings.bases:
        if isinstance(base, BasePlugin):
            plugin_base(base)
    for strangeness in settings.strangeness:
        plugin_machine(strangeness, seed=0)

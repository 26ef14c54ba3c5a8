"""Finding what is wrong with a study's plug-ins before any job starts."""

from demur.settings.compare import BasePlugin, CompareSettings, ScorePlugin, StrangenessPlugin


def check_plugins(settings: CompareSettings) -> None:
    """Raise an `InputError` for a plug-in that its job could not make."""
    for plugin in settings.plugins:
        if isinstance(plugin, BasePlugin):
            from demur.methods.building import plugin_base  # a slow import

            plugin_base(plugin)
        elif isinstance(plugin, ScorePlugin | StrangenessPlugin):
            plugin.function()

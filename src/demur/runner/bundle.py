"""These paths lead to the workflow, its profiles and the bundled studies."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries them inside the package; a checkout has them beside src/.
HOME = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parent.parent
SCRIPTS = HOME / "workflow" / "scripts"
BUNDLED_CONFIG = HOME / "config.yaml"

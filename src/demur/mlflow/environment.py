"""A model names all that MLflow must install to run it elsewhere.

Demur is not on PyPI, where its name could be a stranger's. So the model holds the package itself,
as a wheel, and names that file.
"""

import base64
import hashlib
import os
import zipfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import demur
from demur._core.files import PathLike
from demur.model.predictor import CertifiedModel

_NAME = f"demur-{demur.__version__}"
_WHEEL = f"wheels/{_NAME}-py3-none-any.whl"
_LEFT_OUT = {"__pycache__", "pipeline"}  # compiled kernels, and the workflow with its tables


def requirements_of(model: CertifiedModel, others: Sequence[str] | PathLike) -> list[str]:
    """Pin the libraries as they are installed. `others` are further lines, or a file of them."""
    extra = {"extra": "text" if model.certificate.provenance.encoder else ""}
    declared = map(Requirement, metadata.requires("demur") or ())
    names = [each.name for each in declared if not each.marker or each.marker.evaluate(extra)]
    pins = [f"{n}=={metadata.version(n)}" for n in names if not n.startswith("snakemake")]
    if isinstance(others, str | os.PathLike):
        others = [f"-r {Path(others).resolve()}"]
    return [*pins, _WHEEL, *others]


def write_wheel(folder: Path) -> None:
    """Pack the installed package, since its source may be gone or changed."""
    package = Path(demur.__file__).parent
    paths = (file.relative_to(package) for file in sorted(package.rglob("*")) if file.is_file())
    files = {
        f"demur/{path.as_posix()}": (package / path).read_bytes()
        for path in paths
        if _LEFT_OUT.isdisjoint(path.parts)
    }
    about = f"Metadata-Version: 2.1\nName: demur\nVersion: {demur.__version__}\n"
    files[f"{_NAME}.dist-info/METADATA"] = about.encode()
    files[f"{_NAME}.dist-info/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: demur\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    record = f"{_NAME}.dist-info/RECORD"
    lines = [
        f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()
    ]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    (folder / _WHEEL).parent.mkdir()
    with zipfile.ZipFile(folder / _WHEEL, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()

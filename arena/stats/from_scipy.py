"""The parts of SciPy that every run's statistics need, imported as quickly as they can be.

As SciPy loads, it runs `from numpy import *`. That would import NumPy's Fortran tools, its test
helpers and more, which take as long as the rest of NumPy and are never used here.
"""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec

import numpy

__all__ = [
    "betaincinv",
    "csr_array",
    "expit",
    "gammaincinv",
    "log_expit",
    "logit",
    "ndtri",
    "stdtrit",
]


def _postpone(part: str) -> None:
    """Give NumPy a submodule whose code is run only when something in it is first used."""
    name = f"numpy.{part}"
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        sys.modules[name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(numpy, part, module)


for _part in ("f2py", "testing", "polynomial", "fft", "ctypeslib"):
    _postpone(_part)

from scipy.sparse import csr_array  # noqa: E402
from scipy.special import (  # noqa: E402
    betaincinv,
    expit,
    gammaincinv,
    log_expit,
    logit,
    ndtri,
    stdtrit,
)

"""Ruta's classifiers share these small compiled pieces."""

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel


@kernel
def squash(values: Floats) -> None:
    """Replace each z of a C-ordered matrix by σ(z) = 1 / (1 + exp(−z)), with z clipped to ±40."""
    flat = values.reshape(values.size)
    for i in range(len(flat)):
        flat[i] = 1 / (1 + np.exp(-min(max(flat[i], -40.0), 40.0)))


@kernel(fastmath={"contract"})
def combine_lines(weights: Floats, x: Floats, out: Floats) -> None:
    """Fill `out` with W x, for few and long lines, four of them at a time. W comes flattened."""
    last = len(x) - 1
    for k in range(len(out)):
        for p in range(0, len(x), 4):
            q = min(p + 1, last)
            r = min(p + 2, last)
            s = min(p + 3, last)
            at = k * len(x)
            a = weights[at + p]
            b = weights[at + q] * (q > p)
            c = weights[at + r] * (r > q)
            d = weights[at + s] * (s > r)
            for i in range(x.shape[1]):
                so_far = out[k, i] if p else 0.0
                out[k, i] = so_far + a * x[p, i] + b * x[q, i] + c * x[r, i] + d * x[s, i]


def linear_forms(weights: Floats, x: Floats) -> Floats:
    """Give W x. Its rounding, unlike that of BLAS, does not depend on the number of threads."""
    forms = np.empty((len(weights), x.shape[1]))
    combine_lines(weights.ravel(), np.ascontiguousarray(x), forms)
    return forms


@kernel(fastmath={"contract", "reassoc"})
def inner_products(a: Floats, b: Floats, upper: bool = False) -> Floats:
    """Give a b', for few and long lines, where BLAS spends most of its time on copying them.

    Twelve sums at a time stay in registers. At the edges, the last line stands in for missing ones.
    With `upper`, only the upper triangle is asked for.
    """
    out = np.zeros((len(a), len(b)))
    for p in range(0, len(a), 3):
        q, r = min(p + 1, len(a) - 1), min(p + 2, len(a) - 1)
        for w in range(p * upper, len(b), 4):
            x, y, z = min(w + 1, len(b) - 1), min(w + 2, len(b) - 1), min(w + 3, len(b) - 1)
            pw = px = py = pz = qw = qx = qy = qz = rw = rx = ry = rz = 0.0
            for i in range(a.shape[1]):
                ap, aq, ar = a[p, i], a[q, i], a[r, i]
                # With one number of b at a time, sixteen registers are enough.
                pw, qw, rw = pw + ap * b[w, i], qw + aq * b[w, i], rw + ar * b[w, i]
                px, qx, rx = px + ap * b[x, i], qx + aq * b[x, i], rx + ar * b[x, i]
                py, qy, ry = py + ap * b[y, i], qy + aq * b[y, i], ry + ar * b[y, i]
                pz, qz, rz = pz + ap * b[z, i], qz + aq * b[z, i], rz + ar * b[z, i]
            out[p, w], out[p, x], out[p, y], out[p, z] = pw, px, py, pz
            out[q, w], out[q, x], out[q, y], out[q, z] = qw, qx, qy, qz
            out[r, w], out[r, x], out[r, y], out[r, z] = rw, rx, ry, rz
    return out


@kernel
def forward(x: Floats, weights: Floats, units: int) -> tuple[Floats, Floats]:
    """Give a network's hidden values, which end in a unit of ones, and its outputs."""
    width, rows = x.shape
    hidden = np.empty((units + 1, rows))
    combine_lines(weights, x, hidden[:units])
    squash(hidden[:units])
    for i in range(rows):
        hidden[units, i] = 1.0
    n_outputs = (len(weights) - units * width) // (units + 1)
    outputs = np.empty((n_outputs, rows))
    combine_lines(weights[units * width :], hidden, outputs)
    squash(outputs)
    return hidden, outputs


@kernel
def first_best(supports: Floats) -> Ints:
    """Give each row's first class with the most support. `supports` is classes × rows."""
    classes, rows = supports.shape
    best = np.zeros(rows, np.int64)
    most = np.full(rows, -np.inf)
    for k in range(classes):
        for i in range(rows):
            best[i] = max(best[i], k * (supports[k, i] > most[i]))
            most[i] = max(most[i], supports[k, i])
    return best

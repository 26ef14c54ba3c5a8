"""Small compiled pieces that Ruta's classifiers share."""

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.prtools.elementary import exp, sigmoid


@kernel(fastmath={"contract"})
def squash(values: Floats) -> None:
    """Replace each z of a C-ordered matrix by σ(z) = 1 / (1 + exp(−z)), with z clipped to ±40."""
    flat = values.reshape(values.size)
    for i in range(len(flat)):
        flat[i] = sigmoid(flat[i])


@kernel(fastmath={"contract"})
def softmax(scores: Floats) -> Floats:
    """Of each column."""
    classes, rows = scores.shape
    most = np.full(rows, -np.inf)
    total = np.zeros(rows)
    shares = np.empty((classes, rows))
    for k in range(classes):
        for i in range(rows):
            most[i] = max(most[i], scores[k, i])
    for k in range(classes):
        for i in range(rows):
            shares[k, i] = power = exp(scores[k, i] - most[i])
            total[i] += power
    for k in range(classes):
        for i in range(rows):
            shares[k, i] /= total[i]
    return shares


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


@kernel(fastmath={"contract", "reassoc"})
def inner_products(a: Floats, b: Floats, upper: bool = False) -> Floats:
    """a b', for few and long lines, where BLAS spends most of its time on copying them.

    Twelve sums at a time stay in registers. At the edges, the last line stands in for missing ones.
    With `upper`, only the upper triangle is asked for.
    """
    out = np.zeros((len(a), len(b)))
    for p in range(0, len(a), 3):
        q = min(p + 1, len(a) - 1)
        r = min(p + 2, len(a) - 1)
        for w in range(p * upper, len(b), 4):
            x = min(w + 1, len(b) - 1)
            y = min(w + 2, len(b) - 1)
            z = min(w + 3, len(b) - 1)
            pw = px = py = pz = qw = qx = qy = qz = rw = rx = ry = rz = 0.0
            for i in range(a.shape[1]):
                ap = a[p, i]
                aq = a[q, i]
                ar = a[r, i]
                # With one number of b at a time, sixteen registers are enough.
                pw = pw + ap * b[w, i]
                qw = qw + aq * b[w, i]
                rw = rw + ar * b[w, i]
                px = px + ap * b[x, i]
                qx = qx + aq * b[x, i]
                rx = rx + ar * b[x, i]
                py = py + ap * b[y, i]
                qy = qy + aq * b[y, i]
                ry = ry + ar * b[y, i]
                pz = pz + ap * b[z, i]
                qz = qz + aq * b[z, i]
                rz = rz + ar * b[z, i]
            out[p, w] = pw
            out[p, x] = px
            out[p, y] = py
            out[p, z] = pz
            out[q, w] = qw
            out[q, x] = qx
            out[q, y] = qy
            out[q, z] = qz
            out[r, w] = rw
            out[r, x] = rx
            out[r, y] = ry
            out[r, z] = rz
    return out


@kernel
def first_best(supports: Floats) -> Ints:
    """Each row's first class with the most support. `supports` is classes × rows."""
    classes, rows = supports.shape
    best = np.zeros(rows, np.int64)
    most = np.full(rows, -np.inf)
    for k in range(classes):
        for i in range(rows):
            best[i] = max(best[i], k * (supports[k, i] > most[i]))
            most[i] = max(most[i], supports[k, i])
    return best

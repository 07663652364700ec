"""Section 3 of the paper as dense functions, for study on small graphs. Not for training."""

from math import factorial

import torch
from torch import Tensor


def temporal(lam: Tensor, t: Tensor | float) -> Tensor:
    """T(t) = e^(−Λ²t), for the diagonal `lam` of Λ."""
    return torch.exp(-(lam**2) * t)


def angular(theta: Tensor, m: int) -> Tensor:
    """g(θ) = cos mθ + sin mθ."""
    return torch.cos(m * theta) + torch.sin(m * theta)


def radial(argument: Tensor, m: int, *, printed: bool = False, terms: int = 30) -> Tensor:
    """R = Σ (−1)^l (A / 2)^(2l + m) / (l! (l + m)!) = J_m(A), for a square matrix A = Λr.

    The paper prints l! (l + 1)! for every m, which is Bessel's function only at m = 1.
    """
    total, shift = torch.zeros_like(argument), 1 if printed else m
    for n in range(terms):
        coefficient = (-1) ** n / (factorial(n) * factorial(n + shift))
        total = total + coefficient * (argument / 2).matrix_power(2 * n + m)
    return total


def separated_solution(
    laplacian: Tensor, x: Tensor, t: Tensor | float, lam: Tensor, m: int, *, printed: bool = False
) -> Tensor:
    """ψ(L, X, t) = T(t) R(Λ√L) g(θ) of Eqs. 8 and 9, where cos θ = Z = √L Λ X.

    Z is `[nodes, features]`, and the paper does not say what a function of it is. Here g acts on
    its singular values, which must be at most 1.
    """
    values, vectors = torch.linalg.eigh(laplacian)
    root = vectors * values.clamp(min=0).sqrt() @ vectors.T
    left, cosines, right = torch.linalg.svd(root * lam @ x, full_matrices=False)
    if cosines.max() > 1:
        raise ValueError(f"θ is real only if ‖√L Λ X‖₂ ≤ 1; divide X by {cosines.max():.3g}")
    g = left * angular(cosines.arccos(), m) @ right
    return temporal(lam, t)[:, None] * (radial(lam[:, None] * root, m, printed=printed) @ g)

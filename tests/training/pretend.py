"""A pretend accelerator. Its tensors live on the CPU, but say that they are on the meta device.

It refuses what CUDA refuses, an operation on tensors of both devices, and notes each operation for
which the host would have to wait.
"""

from contextlib import contextmanager

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")
WAITS = "_local_scalar_dense", "nonzero", "bincount", "masked_select", "equal", "is_nonzero"
WAITS += "_unique2", "unique_consecutive", "_linalg_eigh", "isin"


class Far(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, inner):
        layout = inner.shape, inner.stride(), inner.storage_offset()
        far = torch.Tensor._make_wrapper_subclass(cls, *layout, dtype=inner.dtype, device=DEVICE)
        far.inner = inner
        return far

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        raise AssertionError("a tensor has outlived the pretend accelerator")


class _Operators(TorchDispatchMode):
    def __init__(self, waits):
        super().__init__()
        self.waits = waits

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.overloadpacket.__name__, dict(kwargs or {})
        tensors = [each for each in tree_leaves([args, kwargs]) if isinstance(each, torch.Tensor)]
        has_far = any(isinstance(each, Far) for each in tensors)
        has_near = any(not isinstance(each, Far) and each.dim() for each in tensors)
        assert not (has_far and has_near) or name == "copy_", f"{name} mixes devices"
        is_far = kwargs["device"] == DEVICE if kwargs.get("device") else has_far
        is_masked = name.startswith("index") and any(t.dtype == torch.bool for t in tensors[1:])
        is_sized_late = name == "repeat_interleave" and kwargs.get("output_size") is None
        is_moved = name == "_to_copy" and is_far != has_far
        if is_moved or (has_far and (name in WAITS or is_masked or is_sized_late)):
            self.waits.append(name)
        if kwargs.get("device"):
            kwargs["device"] = torch.device("cpu")
        inner, keywords = tree_map_only(Far, lambda each: each.inner, (args, kwargs))
        out = function(*inner, **keywords)
        if isinstance(out, torch.Tensor) and out.is_sparse_csr:  # cuSPARSE wants sorted indices.
            torch._validate_sparse_csr_tensor_args(*inner[:3], out.shape)
            out = out.to_dense()
        if name.endswith("_") and not name.endswith("__"):
            return args[0] if isinstance(out, torch.Tensor) else out
        return tree_map_only(torch.Tensor, Far, out) if is_far else out


class _Constructors(TorchFunctionMode):
    """These would take the meta device at its word, and drop the data."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function is torch.tensor and kwargs.get("device") == DEVICE:
            return function(*args, **kwargs | {"device": "cpu"}).to(DEVICE)
        if function is torch.Tensor.new_tensor and isinstance(args[0], Far):
            return torch.tensor(args[1], dtype=args[0].dtype).to(DEVICE)
        return function(*args, **kwargs)


@contextmanager
def accelerator():
    """Gives the list of the operations that have waited so far."""
    waits = []
    with _Constructors(), _Operators(waits):
        yield waits

"""A pretended CUDA device. It computes on the CPU, and refuses what a real one would.

A tensor is on it if its storage is marked. It cannot show a kernel that CUDA lacks, its rounding,
its speed, or a fault within torch's own backward passes.
"""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CUDA, CPU = torch.device("cuda", 0), torch.device("cpu")
_NEED_THE_HOST = ("numpy", "__array__")
_MAY_MIX = ("copy_", "_has_compatible_shallow_copy_type", "__set__")


def is_on_card(tensor):
    return getattr(tensor.untyped_storage(), "is_on_card", False)


def placed(result, on_card):
    for tensor in tensors_in(result):
        tensor.untyped_storage().is_on_card = on_card
    return result


def tensors_in(values):
    return [each for each in tree_leaves(values) if isinstance(each, Tensor)]


class Generator(torch.Generator):
    def __new__(cls, device="cpu"):
        return super().__new__(cls)

    def __init__(self, device="cpu"):
        self.is_on_card = torch.device(device).type == "cuda"


class StandInGpu(TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), options=None):
        name, options = function.__name__, dict(options or {})
        given = tensors_in([arguments, options])
        on_card = any(map(is_on_card, given))
        if name == "__get__":
            answers = {"device": CUDA, "is_cpu": False, "is_cuda": True}
            attribute = getattr(function.__self__, "__name__", None)
            return answers[attribute] if on_card and attribute in answers else function(*arguments)
        if name in ("cpu", "to"):
            return self._moved(name, on_card, *arguments, **options)
        if on_card and name in _NEED_THE_HOST and not options.get("force"):
            raise TypeError("can't convert a tensor on the stand-in to NumPy")
        if name in _MAY_MIX:
            return function(*arguments, **options)
        if (asked := options.get("device")) is not None:
            options["device"], on_card = CPU, torch.device(asked).type == "cuda"
            if name == "as_tensor":  # which on the host would share its memory
                return placed(function(*arguments, **options).clone(), on_card)
        elif on_card:
            self._refuse_mixing(name, arguments, given)
        if (stream := options.get("generator")) and stream.is_on_card != on_card:
            raise RuntimeError(f"{name} got a generator of another device")
        result = function(*arguments, **options)
        return placed(result, True) if on_card else result

    @staticmethod
    def _refuse_mixing(name, arguments, given):
        """As in CUDA, a single number and an index may be on the host."""
        if name in ("__getitem__", "__setitem__"):
            given = tensors_in([arguments[0], arguments[2:]])
        if any(each.ndim and not is_on_card(each) for each in given):
            raise RuntimeError(f"{name} got tensors on two devices, the stand-in and the CPU")

    @staticmethod
    def _moved(name, on_card, tensor, *arguments, **options):
        device, dtype = (
            (CPU, None) if name == "cpu" else torch._C._nn._parse_to(*arguments, **options)[:2]
        )
        wanted = is_on_card(tensor) if device is None else device.type == "cuda"
        return placed(tensor.to(CPU, dtype, copy=wanted != is_on_card(tensor)), wanted)

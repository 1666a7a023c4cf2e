"""The live parameters of a model from another library. Neither PyTorch nor scikit-learn is imported."""

import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError

_OF_AN_ESTIMATOR = ("coefs_", "intercepts_", "coef_", "intercept_")


class LiveModel:
    """A PyTorch module, a scikit-learn estimator, or a function that returns arrays or tensors."""

    def __init__(self, model: Any, loss: Callable[[], Any]) -> None:
        self._model, self._loss = model, loss
        self._is_a_module = hasattr(model, "modules") and hasattr(model, "parameters")
        self.is_an_estimator = not self._is_a_module and hasattr(model, "get_params")
        if not (self._is_a_module or self.is_an_estimator or callable(model)):
            raise GdvizError(
                "a Recorder's model is a PyTorch module, a scikit-learn estimator, or a function that "
                "returns the arrays of parameters, as in lambda: [weights, biases]."
            )
        if not callable(loss):
            raise GdvizError("a Recorder's loss is a function of no arguments. Put lambda: before it.")

    def _arrays(self) -> list[Any]:
        if self._is_a_module:
            every = list(self._model.parameters())
            return [each for each in every if each.requires_grad] or every
        if self.is_an_estimator:
            found = _flattened([getattr(self._model, name, []) for name in _OF_AN_ESTIMATOR])
            if not (arrays := [each for each in found if isinstance(each, np.ndarray)]):
                raise GdvizError(
                    "the estimator has no coef_ or coefs_. Call record() after its first partial_fit."
                )
            return arrays
        arrays = _flattened(self._model())
        if not arrays or not all(map(_is_live, arrays, _flattened(self._model()))):
            raise GdvizError(
                "the function has to return the model's own writable arrays of floats, not copies or plain "
                "numbers, because the Recorder tries other values in them. Keep a bias in an array too."
            )
        return arrays

    @property
    def size(self) -> int:
        return sum(int(np.prod(each.shape)) for each in self._arrays())

    def parameters(self) -> Array:
        return np.concatenate([np.asarray(_in_numpy(each), float).ravel() for each in self._arrays()])

    def loss(self) -> float:
        """A module is in evaluation mode for it, so that dropout does not blur it."""
        with self._left_as_it_is():
            value = self._loss()
        try:
            return float(np.reshape(_in_numpy(value), ()))
        except (TypeError, ValueError):
            raise GdvizError(
                "a Recorder's loss has to return one number, such as the mean over the data."
            ) from None

    @contextmanager
    def trying_other_parameters(self) -> Iterator[Callable[[Array], float]]:
        """It gives the loss as a function of all the parameters, and puts back those that the model had."""
        arrays = self._arrays()
        ends = np.cumsum([int(np.prod(each.shape)) for each in arrays])[:-1]

        def loss_at(parameters: Array) -> float:
            for array, values in zip(arrays, np.split(parameters, ends), strict=True):
                _write(array, values.reshape(tuple(array.shape)))
            return self.loss()

        with _restored(arrays):
            yield loss_at

    @contextmanager
    def _left_as_it_is(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.callback(random.setstate, random.getstate())
            stack.callback(np.random.set_state, np.random.get_state())
            if torch := sys.modules.get("torch"):
                devices = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
                stack.enter_context(torch.random.fork_rng(devices))
                stack.enter_context(torch.no_grad())
            if self._is_a_module:
                stack.enter_context(_restored(list(self._model.buffers())))
                for module in self._model.modules():
                    stack.callback(setattr, module, "training", module.training)
                self._model.eval()
            yield


def _flattened(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        value = value.values()
    if hasattr(value, "shape") or isinstance(value, str) or not hasattr(value, "__iter__"):
        return [value]
    return [array for each in value for array in _flattened(each)]


def _is_a_tensor(value: Any) -> bool:
    return hasattr(value, "data_ptr")


def _is_live(array: Any, again: Any) -> bool:
    """Whether two calls gave the same memory, which can hold any value."""
    if _is_a_tensor(array):
        return bool(array.is_floating_point() and array.data_ptr() == again.data_ptr())
    is_writable = isinstance(array, np.ndarray) and array.flags.writeable and array.dtype.kind == "f"
    return is_writable and (not array.size or np.may_share_memory(array, again))


def _in_numpy(value: Any) -> Any:
    return value.detach().cpu().double().numpy() if _is_a_tensor(value) else value


def _write(array: Any, values: Any) -> None:
    if _is_a_tensor(array):
        array.data.copy_(sys.modules["torch"].as_tensor(values))  # Through `data`, autograd sees no change.
    else:
        array[...] = values


@contextmanager
def _restored(arrays: list[Any]) -> Iterator[None]:
    copies = [each.detach().clone() if _is_a_tensor(each) else each.copy() for each in arrays]
    try:
        yield
    finally:
        for array, copy in zip(arrays, copies, strict=True):
            _write(array, copy)

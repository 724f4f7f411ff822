"""The three networks. Each maps a batch of crops, (batch, time, regions), to the positive log-odds."""

from abc import abstractmethod
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from mosvm_core.errors import InputError
from mosvm_core.models.networks.recurrence import last_hidden_state

MAX_WEIGHTS = 50_000_000  # with Adam's moments and the best epoch's copy, about 1.5 GB
LEAKY_SLOPE = 0.05


class Network(eqx.Module):
    head: eqx.nn.Linear

    @property
    def n_droppable(self) -> int:
        """How many units dropout acts on."""
        return self.head.weight.shape[1]

    @property
    def n_weights(self) -> int:
        return sum(leaf.size for leaf in jax.tree.leaves(self))

    def __call__(self, crops: Array, mask: Array) -> Array:
        """`mask` is (batch, n_droppable): dropout's multipliers in training, and ones otherwise."""
        logits = jax.vmap(self.head)(self.summarize(crops, mask))
        return logits[:, 1] - logits[:, 0]  # the softmax of two outputs is the sigmoid of their difference

    @abstractmethod
    def summarize(self, crops: Array, mask: Array) -> Array: ...

    def with_start_values(self, rng: np.random.Generator) -> "Network":
        """Glorot's uniform weights and zero biases, as in Keras, which the paper used."""

        def draw(leaf: Array) -> np.ndarray:
            limit = np.sqrt(6 / sum(leaf.shape)) if leaf.ndim == 2 else 0
            return rng.uniform(-limit, limit, leaf.shape).astype(np.float32)

        return jax.tree.map(draw, self)


class LSTM(Network):
    cell: eqx.nn.LSTMCell

    def __init__(self, n_regions: int, width: int, *, key: Array) -> None:
        self.cell = eqx.nn.LSTMCell(n_regions, width, key=key)
        self.head = eqx.nn.Linear(width, 2, key=key)

    def summarize(self, crops: Array, mask: Array) -> Array:
        cell = self.cell
        return last_hidden_state(crops.swapaxes(0, 1), cell.weight_ih, cell.weight_hh, cell.bias) * mask

    def with_start_values(self, rng: np.random.Generator) -> Network:
        """Keras also starts with orthogonal recurrent weights, and with the forget gate open."""
        orthogonal = np.linalg.qr(rng.normal(size=self.cell.weight_hh.shape))[0].astype(np.float32)
        bias = np.array([0, 1, 0, 0], np.float32).repeat(self.cell.hidden_size)
        start = super().with_start_values(rng)
        return eqx.tree_at(lambda lstm: (lstm.cell.weight_hh, lstm.cell.bias), start, (orthogonal, bias))


class DNN(Network):
    layers: tuple[eqx.nn.Linear, ...]

    def __init__(self, n_inputs: int, widths: tuple[int, ...], *, key: Array) -> None:
        self.layers = tuple(eqx.nn.Linear(*sizes, key=key) for sizes in pairwise((n_inputs, *widths)))
        self.head = eqx.nn.Linear(widths[-1], 2, key=key)

    @property
    def n_droppable(self) -> int:
        return sum(layer.weight.shape[0] for layer in self.layers)

    def summarize(self, crops: Array, mask: Array) -> Array:
        units = crops.reshape(len(crops), -1)
        for layer in self.layers:
            units = jax.nn.leaky_relu(jax.vmap(layer)(units), LEAKY_SLOPE)
            units, mask = units * mask[:, : units.shape[1]], mask[:, units.shape[1] :]
        return units


class SCCNN(Network):
    """One convolution that all regions share, averaged over time, then additive attention over regions."""

    convolution: (
        eqx.nn.Linear
    )  # applied to each window; XLA differentiates its own convolution slowly on CPUs
    attention: eqx.nn.Linear
    queries: Array  # one a region: with a shared one, attention could not tell the regions apart

    def __init__(self, n_regions: int, n_filters: int, kernel_size: int, *, key: Array) -> None:
        self.convolution = eqx.nn.Linear(kernel_size, n_filters, key=key)
        self.attention = eqx.nn.Linear(n_filters, n_filters, use_bias=False, key=key)
        self.queries = jnp.zeros((n_regions, n_filters))
        self.head = eqx.nn.Linear(n_filters, 2, key=key)

    def summarize(self, crops: Array, mask: Array) -> Array:
        return jax.vmap(self._attend)(self._describe(crops)) * mask

    def _describe(self, crops: Array) -> Array:
        """(batch, regions, filters)"""
        batch, time, n_regions = crops.shape
        size = self.convolution.weight.shape[1]
        # As a column of the kernel the bias needs no sum of its own, which would vary with the threads used.
        kernel = jnp.column_stack([self.convolution.weight, jnp.asarray(self.convolution.bias)])
        series = crops.swapaxes(0, 1).reshape(time, -1)

        def add_window(total: Array, start: Array) -> tuple[Array, None]:
            window = jax.lax.dynamic_slice_in_dim(series, start, size)
            return total + jnp.maximum(kernel @ jnp.vstack([window, jnp.ones_like(window[0])]), 0), None

        starts = jnp.arange(time - size + 1)
        total, _ = jax.lax.scan(
            jax.checkpoint(add_window), jnp.zeros((len(kernel), series.shape[1]), series.dtype), starts
        )
        return (total / len(starts)).T.reshape(batch, n_regions, -1)

    def _attend(self, regions: Array) -> Array:
        keys = jnp.tanh(jax.vmap(self.attention)(regions))
        return jax.nn.softmax((keys * self.queries).sum(axis=1)) @ regions


def initialize(kind: Callable[..., Network], rng: np.random.Generator, *sizes: Any) -> Network:
    """A new network. NumPy draws its weights, so they are the same on any device and nothing is compiled."""
    outline = jax.eval_shape(lambda: kind(*sizes, key=jax.random.key(0)))
    if outline.n_weights > MAX_WEIGHTS:
        raise InputError(
            f"This network would have {outline.n_weights:,} weights, and the limit is {MAX_WEIGHTS:,}. "
            "Use fewer columns or regions, or reduce the columns with PCA."
        )
    return outline.with_start_values(rng)

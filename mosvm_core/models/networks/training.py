"""Adam with early stopping. No compiled shape depends on the number of subjects, so folds share the code."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from mosvm_core.models.networks.architectures import Network
from mosvm_core.models.networks.crops import Examples

_MAX_STEPS = 64  # batches in one compiled call
_WORK_A_CALL = 50_000_000  # in weights updated: a fraction of a second, so that cancelling is prompt
_SCORING_BLOCK = 128
_ADAM = optax.scale_by_adam()


@dataclass(frozen=True)
class Recipe:
    batch_size: int
    dropout: float
    l1: float
    l2: float


class Trainer:
    """A network, its optimiser's state and its training crops, kept on JAX's default device."""

    def __init__(
        self, network: Network, examples: Examples, recipe: Recipe, rng: np.random.Generator
    ) -> None:
        self.examples, self.recipe, self.rng = examples, recipe, rng
        moments = jax.tree.map(
            lambda leaf: np.zeros(leaf.shape, leaf.dtype), jax.eval_shape(_ADAM.init, network)
        )
        self.network, self._moments = jax.device_put((network, moments))
        # Rounded up to a power of two, folds of slightly different sizes have one shape.
        self._crops = jax.device_put(_padded(examples.crops, 1 << max(len(examples) - 1, 255).bit_length()))
        work = network.n_weights + 100 * examples.crops[0].size
        self._steps_a_call = int(np.clip(_WORK_A_CALL // work, 1, _MAX_STEPS))

    def epoch(self, rate: float) -> Iterator[float]:
        """One shuffled pass. Yields the mean loss in instalments, between which the caller may stop."""
        order = self.rng.permutation(len(self.examples))
        size, dropout = self.recipe.batch_size, self.recipe.dropout
        settings = np.array([rate, self.recipe.l1, self.recipe.l2, 1 / (1 - dropout)], np.float32)
        for rows in _blocks(order, self._steps_a_call * size):
            kept = self.rng.random((len(rows), self.network.n_droppable), np.float32) >= dropout
            columns = (rows.astype(np.int32), self.examples.y[rows], self.examples.weights[rows], kept)
            batches = tuple(
                _padded(column, _MAX_STEPS * size).reshape(_MAX_STEPS, size, *column.shape[1:])
                for column in columns
            )
            n_steps = np.int32(np.ceil(len(rows) / size))
            self.network, self._moments, loss = _train(
                self.network, self._moments, self._crops, batches, n_steps, settings
            )
            yield float(loss) / float(self.examples.weights.sum())


def log_odds(network: Network, crops: np.ndarray) -> Iterator[np.ndarray]:
    """Each crop's score without dropout, a block at a time."""
    network = jax.device_put(network)
    for block in _blocks(crops, _SCORING_BLOCK):
        yield np.asarray(_score(network, _padded(block, _SCORING_BLOCK)), float)[: len(block)]


@jax.jit
def _score(network: Network, crops: Array) -> Array:
    return network(crops, jnp.ones((len(crops), network.n_droppable), crops.dtype))


@jax.jit
def _train(
    network: Network, moments: Any, crops: Array, batches: tuple[Array, ...], n_steps: Array, settings: Array
) -> tuple[Network, Any, Array]:
    rate, l1, l2, dropout_gain = settings

    def penalized(gradient: Array, weights: Array) -> Array:
        return gradient + l1 * jnp.sign(weights) + 2 * l2 * weights if weights.ndim == 2 else gradient

    def step(index: Array, state: tuple[Network, Any, Array]) -> tuple[Network, Any, Array]:
        network, moments, total = state
        rows, y, weights, kept = (column[index] for column in batches)
        count = jnp.maximum(jnp.count_nonzero(weights), 1).astype(weights.dtype)  # padding weighs nothing

        def mean_loss(network: Network) -> Array:
            scores = network(crops[rows], kept * dropout_gain)
            return weights @ optax.sigmoid_binary_cross_entropy(scores, y) / count

        loss, gradients = jax.value_and_grad(mean_loss)(network)
        directions, moments = _ADAM.update(jax.tree.map(penalized, gradients, network), moments)
        moves = jax.tree.map(lambda direction: -rate * direction, directions)
        return eqx.apply_updates(network, moves), moments, total + loss * count

    return jax.lax.fori_loop(0, n_steps, step, (network, moments, jnp.float32(0)))


def _blocks(rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _padded(rows: np.ndarray, length: int) -> np.ndarray:
    padded = np.zeros((length, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows
    return padded

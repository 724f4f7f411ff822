"""Each network against a plain version built from its library's own layers."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from mosvm_core.errors import InputError
from mosvm_core.models.networks.architectures import DNN, LSTM, SCCNN, initialize
from mosvm_core.models.networks.crops import Examples
from mosvm_core.models.networks.training import Recipe, Trainer

BATCH, TIME, REGIONS = 6, 9, 5
CROPS = np.random.default_rng(0).normal(size=(BATCH, TIME, REGIONS)).astype(np.float32)


def plain_lstm(network, crop):
    rest = jnp.zeros(network.cell.hidden_size)
    return jax.lax.scan(lambda state, now: (network.cell(now, state), None), (rest, rest), crop)[0][0]


def plain_dnn(network, crop):
    units = crop.ravel()
    for layer in network.layers:
        units = layer.weight @ units + layer.bias
        units = jnp.where(units > 0, units, 0.05 * units)
    return units


def plain_sccnn(network, crop):
    filtered = jax.lax.conv(crop.T[:, None], network.convolution.weight[:, None], (1,), "VALID")
    regions = jax.nn.relu(filtered + network.convolution.bias[:, None]).mean(axis=2)
    keys = jnp.tanh(regions @ network.attention.weight.T)
    return jax.nn.softmax(jnp.diag(keys @ network.queries.T)) @ regions


def log_probabilities(network, plain, crops):
    return jax.vmap(lambda crop: jax.nn.log_softmax(network.head(plain(network, crop))))(crops)


def assert_same(ours, theirs):
    for one, other in zip(jax.tree.leaves(ours), jax.tree.leaves(theirs), strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-3, atol=2e-5)


@pytest.mark.parametrize(
    ("kind", "sizes", "plain"),
    [
        (LSTM, (REGIONS, 4), plain_lstm),
        (DNN, (TIME * REGIONS, (8, 4)), plain_dnn),
        (SCCNN, (REGIONS, 4, 3), plain_sccnn),
    ],
)
def test_scores_and_gradients_agree_with_the_plain_network(kind, sizes, plain):
    rng = np.random.default_rng(1)
    network = jax.tree.map(lambda leaf: leaf + rng.normal(0, 0.2, leaf.shape), initialize(kind, rng, *sizes))
    mix = rng.normal(size=BATCH)

    def ours(network):
        return mix @ network(CROPS, jnp.ones((BATCH, network.n_droppable)))

    def theirs(network):
        return mix @ jnp.diff(log_probabilities(network, plain, CROPS))[:, 0]

    assert_same(*(jax.jit(jax.value_and_grad(score))(network) for score in (ours, theirs)))


def test_training_is_adam_on_the_weighted_and_penalised_cross_entropy():
    network = initialize(LSTM, np.random.default_rng(0), REGIONS, 4)
    y, weights = np.arange(BATCH) < 2, np.array([1.5, 1.5, 0.75, 0.75, 0.75, 0.75], np.float32)
    recipe = Recipe(batch_size=4, dropout=0.0, l1=0.01, l2=0.02)  # so the second batch is padded
    trainer = Trainer(network, Examples(CROPS, y, weights), recipe, np.random.default_rng(5))
    list(trainer.epoch(0.05))

    def objective(network, rows):
        truths = log_probabilities(network, plain_lstm, CROPS[rows])[np.arange(len(rows)), y[rows] * 1]
        matrices = (network.cell.weight_ih, network.cell.weight_hh, network.head.weight)
        penalty = sum(0.01 * abs(matrix).sum() + 0.02 * (matrix**2).sum() for matrix in matrices)
        return penalty - (weights[rows] * truths).mean()

    @jax.jit
    def two_steps(network):
        adam = optax.adam(0.05)
        moments = adam.init(network)
        for rows in np.split(np.random.default_rng(5).permutation(BATCH), [4]):
            moves, moments = adam.update(jax.grad(objective)(network, rows), moments)
            network = eqx.apply_updates(network, moves)
        return network

    assert_same(trainer.network, two_steps(network))


def test_a_network_too_large_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="the limit is 50,000,000"):
        initialize(DNN, np.random.default_rng(0), 10**9, (512,))

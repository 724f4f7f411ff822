"""The LSTM's pass through time, with its gradient written out.

Automatic differentiation would add to the weights' gradient at each time point. Here the loops hold one
small product each and the rest is one large product, which runs faster and compiles in half the time.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

Pair = tuple[Array, Array]
Trace = tuple[Array, Array, Array]  # by time point: the gates, and the hidden and cell states before it
Saved = tuple[Array, Array, Trace]


@jax.custom_vjp
def last_hidden_state(inputs: Array, weight_ih: Array, weight_hh: Array, bias: Array) -> Array:
    """Equinox's `LSTMCell` with these weights, over (time, batch, regions). No gradient reaches `inputs`."""
    return _forward(inputs, weight_ih, weight_hh, bias)[0]


def _forward(inputs: Array, weight_ih: Array, weight_hh: Array, bias: Array) -> tuple[Array, Saved]:
    time, batch, n_regions = inputs.shape
    width = weight_hh.shape[1]
    drive = (inputs.reshape(-1, n_regions) @ weight_ih.T).reshape(time, batch, -1)
    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four gates.
    half = np.array([0.5, 0.5, 1, 0.5], np.float32).repeat(width)
    feedback = weight_hh.T

    def step(state: Pair, driven: Array) -> tuple[Pair, Trace]:
        hidden, cell = state
        gates = jnp.tanh((driven + bias + hidden @ feedback) * half) * half + (1 - half)
        admit, forget, candidate, emit = jnp.split(gates, 4, axis=1)
        new_cell = forget * cell + admit * candidate
        return (emit * jnp.tanh(new_cell), new_cell), (gates, hidden, cell)

    rest = jnp.zeros((batch, width), drive.dtype)
    (hidden, _), trace = jax.lax.scan(step, (rest, rest), drive)
    return hidden, (inputs, weight_hh, trace)


def _backward(saved: Saved, d_last: Array) -> tuple[None, Array, Array, Array]:
    inputs, weight_hh, (all_gates, hiddens, cells) = saved

    def step(gradients: Pair, then: Pair) -> tuple[Pair, Array]:
        (d_hidden, d_cell), (gates, cell) = gradients, then
        admit, forget, candidate, emit = jnp.split(gates, 4, axis=1)
        squashed = jnp.tanh(forget * cell + admit * candidate)
        d_cell += d_hidden * emit * (1 - squashed**2)
        d_driven = jnp.hstack(
            [
                d_cell * candidate * admit * (1 - admit),
                d_cell * cell * forget * (1 - forget),
                d_cell * admit * (1 - candidate**2),
                d_hidden * squashed * emit * (1 - emit),
            ]
        )
        return (d_driven @ weight_hh, d_cell * forget), d_driven

    _, d_drive = jax.lax.scan(step, (d_last, jnp.zeros_like(d_last)), (all_gates, cells), reverse=True)
    d_drive = d_drive.reshape(-1, d_drive.shape[-1])
    # Stacking the transposes keeps XLA from folding them into the product, whose kernel is then 3× slower.
    seen = jnp.vstack(
        [
            part.reshape(len(d_drive), -1).T
            for part in (inputs, hiddens, jnp.ones(len(d_drive), d_drive.dtype))
        ]
    )
    d_weight_ih, d_weight_hh, d_bias = jnp.split(seen @ d_drive, [inputs.shape[-1], len(seen) - 1])
    return None, d_weight_ih.T, d_weight_hh.T, d_bias[0]


last_hidden_state.defvjp(_forward, _backward)

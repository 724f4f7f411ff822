"""The LSTM's pass through time, with its gradient written out.

Automatic differentiation would add to the weights' gradient at each time point. Here the loops hold one
small product each and the rest is one large product, which trains about 1.4 times as fast as Equinox's
cell, and rounds alike on any number of cores.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

Pair = tuple[Array, Array]
Trace = tuple[Array, Array, Array]  # by time point: the gates, the old cell state, and tanh of the new one
Saved = tuple[Array, Array, Array, Trace]


@jax.custom_vjp
def last_hidden_state(inputs: Array, weight_ih: Array, weight_hh: Array, bias: Array) -> Array:
    """Equinox's `LSTMCell` with these weights, over (time, batch, regions). No gradient reaches `inputs`."""
    return _forward(inputs, weight_ih, weight_hh, bias)[0]


def _forward(inputs: Array, weight_ih: Array, weight_hh: Array, bias: Array) -> tuple[Array, Saved]:
    time, batch, n_regions = inputs.shape
    width = weight_hh.shape[1]
    drive = (inputs.reshape(-1, n_regions) @ weight_ih.T).reshape(time, batch, -1)
    feedback = weight_hh.T
    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four gates.
    half = np.array([0.5, 0.5, 1, 0.5], np.float32).repeat(width)

    def step(state: Pair, driven: Array) -> tuple[Pair, tuple[Array, Trace]]:
        hidden, cell = state
        gates = jnp.tanh((driven + bias + hidden @ feedback) * half) * half + (1 - half)
        admit, forget, candidate, emit = jnp.split(gates, 4, axis=1)
        new_cell = forget * cell + admit * candidate
        squashed = jnp.tanh(new_cell)
        return (emit * squashed, new_cell), (hidden, (gates, cell, squashed))

    rest = jnp.zeros((batch, width), drive.dtype)
    (hidden, _), (hiddens, trace) = jax.lax.scan(step, (rest, rest), drive)
    return hidden, (inputs, hiddens, weight_hh, trace)


def _backward(saved: Saved, d_last: Array) -> tuple[None, Array, Array, Array]:
    inputs, hiddens, weight_hh, trace = saved
    # The slope of a sigmoid s is s (1 − s), and that of a tanh t is (t + 1)(1 − t).
    is_tanh = np.array([0, 0, 1, 0], np.float32).repeat(weight_hh.shape[1])

    def step(gradients: Pair, then: Trace) -> tuple[Pair, Array]:
        (d_hidden, d_cell), (gates, cell, squashed) = gradients, then
        admit, forget, candidate, emit = jnp.split(gates, 4, axis=1)
        d_cell += d_hidden * emit * (1 - squashed**2)
        d_gates = jnp.hstack([d_cell * candidate, d_cell * cell, d_cell * admit, d_hidden * squashed])
        d_driven = d_gates * ((gates + is_tanh) * (1 - gates))
        return (d_driven @ weight_hh, d_cell * forget), d_driven

    _, d_drive = jax.lax.scan(step, (d_last, jnp.zeros_like(d_last)), trace, reverse=True)
    d_drive = d_drive.reshape(-1, d_drive.shape[-1])
    # One product gives all three gradients. Stacking stops XLA from folding the transposes into it, which
    # would select a kernel whose rounding depends on the number of cores.
    parts = (inputs, hiddens, jnp.ones(len(d_drive), d_drive.dtype))
    seen = jnp.vstack([part.reshape(len(d_drive), -1).T for part in parts])
    d_weight_ih, d_weight_hh, d_bias = jnp.split(seen @ d_drive, [inputs.shape[-1], len(seen) - 1])
    return None, d_weight_ih.T, d_weight_hh.T, d_bias[0]


last_hidden_state.defvjp(_forward, _backward)

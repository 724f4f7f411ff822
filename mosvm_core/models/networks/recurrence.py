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


@jax.custom_vjp
def last_hidden_state(drive: Array, recurrent: Array) -> Array:
    """`drive` is the inputs' share of the gates, (time, batch, 4 × width); `recurrent` is (4 × width, width).

    The gates are in Equinox's order: input, forget, candidate, output.
    """
    return _forward(drive, recurrent)[0]


def _forward(drive: Array, recurrent: Array) -> tuple[Array, tuple[Trace, Array]]:
    width = recurrent.shape[1]
    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four gates.
    half = np.array([0.5, 0.5, 1, 0.5], np.float32).repeat(width)
    feedback = recurrent.T

    def step(state: Pair, driven: Array) -> tuple[Pair, Trace]:
        hidden, cell = state
        gates = jnp.tanh((driven + hidden @ feedback) * half) * half + (1 - half)
        admit, forget, candidate, emit = jnp.split(gates, 4, axis=1)
        new_cell = forget * cell + admit * candidate
        return (emit * jnp.tanh(new_cell), new_cell), (gates, hidden, cell)

    rest = jnp.zeros((drive.shape[1], width), drive.dtype)
    (hidden, _), trace = jax.lax.scan(step, (rest, rest), drive)
    return hidden, (trace, recurrent)


def _backward(saved: tuple[Trace, Array], d_last: Array) -> Pair:
    (all_gates, hiddens, cells), recurrent = saved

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
        return (d_driven @ recurrent, d_cell * forget), d_driven

    _, d_drive = jax.lax.scan(step, (d_last, jnp.zeros_like(d_last)), (all_gates, cells), reverse=True)
    return d_drive, jnp.tensordot(hiddens, d_drive, ((0, 1), (0, 1))).T


last_hidden_state.defvjp(_forward, _backward)

"""Ten-fold training of the LSTM on Peking-joint, against the same network in PyTorch on the CPU,
and against Equinox's own cell with automatic differentiation.

Each side runs in a new process, so JAX compiles afresh. All train for the same number of epochs.
Give the numbers of cores to try as arguments; the default is one, then all.
"""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from importlib import import_module

import numpy as np

from benchmarks.common import DATA, print_row
from mosvm_core.datasets import Dataset, DataSpec, load_dataset
from mosvm_core.models.networks import LSTMClassifier
from mosvm_core.models.networks.crops import cut_crops
from mosvm_core.selection.splits import hold_out, stratified_folds

EPOCHS = 51  # the shortest run that the default patience allows
SETTINGS = LSTMClassifier(max_epochs=EPOCHS)

Fit = Callable[[np.ndarray, np.ndarray, np.ndarray], float]
"""Takes series, labels and the subjects held out, and returns the last epoch's training loss."""


def peking_joint() -> Dataset:
    sites = (("site", ("Peking_1", "Peking_2", "Peking_3")),)
    folder, table = str(DATA / "adhd200"), str(DATA / "adhd200" / "participants.tsv")
    return load_dataset(DataSpec(folder, table, label="diagnosis", positive=("ADHD",), where=sites))


def fit_ours(series: np.ndarray, y: np.ndarray, held_out: np.ndarray) -> float:
    return SETTINGS.fit(series, y, held_out=held_out).losses_.training[-1]


def fit_equinox(series: np.ndarray, y: np.ndarray, held_out: np.ndarray) -> float:
    """What the gradient in `recurrence.py` has to beat."""
    import jax

    from mosvm_core.models.networks.architectures import LSTM

    def summarize(lstm: LSTM, crops: jax.Array, mask: jax.Array) -> jax.Array:
        def read(crop: jax.Array) -> jax.Array:
            rest = jax.numpy.zeros(lstm.cell.hidden_size)
            return jax.lax.scan(lambda state, now: (lstm.cell(now, state), None), (rest, rest), crop)[0][0]

        return jax.vmap(read)(crops) * mask

    type.__setattr__(LSTM, "summarize", summarize)  # in this side's own process
    return fit_ours(series, y, held_out)


def fit_torch(series: np.ndarray, y: np.ndarray, held_out: np.ndarray) -> float:
    """PyTorch at its best: oneDNN's LSTM, fused Adam, no DataLoader, and penalties outside autograd."""
    import torch
    from torch.nn import functional

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    crops = cut_crops(series, SETTINGS.n_crops, SETTINGS.crop_length, True)
    stopping = np.isin(np.arange(len(y)), held_out)
    (X, labels), (X_held, labels_held) = (
        (torch.from_numpy(crops[side]).flatten(0, 1), torch.from_numpy(y[side].repeat(crops.shape[1])).long())
        for side in (~stopping, stopping)
    )
    class_weights = torch.tensor(len(y) / 2 / np.bincount(y), dtype=torch.float32)
    lstm = torch.nn.LSTM(X.shape[-1], SETTINGS.width, batch_first=True)
    head = torch.nn.Linear(SETTINGS.width, 2)
    matrices = [lstm.weight_ih_l0, lstm.weight_hh_l0, head.weight]
    adam = torch.optim.Adam([*lstm.parameters(), *head.parameters()], SETTINGS.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(adam, lambda epoch: 1 / (1 + SETTINGS.decay * epoch))

    def loss_of(batch: torch.Tensor, truth: torch.Tensor, training: bool) -> torch.Tensor:
        hidden = functional.dropout(lstm(batch)[1][0][0], SETTINGS.dropout, training)
        return functional.cross_entropy(head(hidden), truth, class_weights)

    for _ in range(EPOCHS):
        losses = []
        for rows in torch.randperm(len(X)).split(SETTINGS.batch_size):
            adam.zero_grad()
            loss = loss_of(X[rows], labels[rows], True)
            loss.backward()
            with torch.no_grad():
                for matrix in matrices:
                    matrix.grad.add_(matrix.sign(), alpha=SETTINGS.l1).add_(matrix, alpha=2 * SETTINGS.l2)
            adam.step()
            losses.append(loss.item())
        schedule.step()
        with torch.no_grad():
            loss_of(X_held, labels_held, False).item()
    return float(np.mean(losses))


def ten_folds(fit: Fit, modules: list[str], dataset: Dataset) -> tuple[float, ...]:
    """Seconds to import, wall and CPU seconds to compile and train, and the mean final loss."""
    start = time.perf_counter()
    for module in modules:
        import_module(module)
    imported, cpu = time.perf_counter(), time.process_time()
    losses = []
    for train, _ in stratified_folds(dataset, np.arange(len(dataset)), 10, 0):
        held_out = np.isin(train, hold_out(dataset, train, SETTINGS.validation_fraction, 0)[1])
        losses.append(fit(dataset.samples[train], dataset.y[train], np.flatnonzero(held_out)))
    return imported - start, time.perf_counter() - imported, time.process_time() - cpu, float(np.mean(losses))


def main() -> None:
    dataset, cores = peking_joint(), sorted(os.sched_getaffinity(0))
    sides = {
        "mosvm": (fit_ours, ["mosvm_core.models.networks.training"]),
        "Equinox's cell": (fit_equinox, ["mosvm_core.models.networks.training"]),
        "PyTorch": (fit_torch, ["torch", "torch._dynamo"]),  # its optimisers import the second
    }
    print_row("cores", "side", "import, s", "ten folds, s", "CPU, s", "final training loss")
    for count in sys.argv[1:] or sorted({1, len(cores)}):
        allowed = cores[-int(count) :]
        os.sched_setaffinity(0, allowed)  # the new processes inherit this, and size their thread pools by it
        for name, side in sides.items():
            with multiprocessing.get_context("spawn").Pool(1) as process:
                print_row(len(allowed), name, *process.apply(ten_folds, (*side, dataset)))


if __name__ == "__main__":
    main()

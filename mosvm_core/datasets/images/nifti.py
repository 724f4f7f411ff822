"""Reading NIfTI files, with a plain reason for each that cannot be used."""

import hashlib
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from mosvm_core.datasets.files.disk import remembered
from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, silent
from mosvm_core.wording import quoted

SUFFIXES = (".nii", ".nii.gz")
MAX_VALUES = 1_500_000_000  # voxels × volumes in one file: 6 GB as 32-bit numbers
_VALUES_AT_ONCE = 8_000_000
_HASHED_AFRESH_BYTES = 4_000_000  # hashing so small a file is quicker than writing a note of it
_SECONDS = {"sec": 1.0, "msec": 1e-3, "usec": 1e-6}


@dataclass(frozen=True, eq=False)
class Grid:
    """Where an image's voxels lie."""

    shape: tuple[int, ...]
    affine: np.ndarray

    @property
    def key(self) -> str:
        """Equal for grids that differ only by rounding."""
        return digest(self.shape, self.affine.astype(float).round(3) + 0.0)

    def sample(self, volume: np.ndarray, target: "Grid", outside: float = 0) -> np.ndarray:
        """A volume on this grid, read at the nearest voxel to each of the target's."""
        if self.key == target.key:
            return volume
        from scipy.ndimage import affine_transform

        to_here = np.linalg.solve(self.affine, target.affine)
        return affine_transform(
            volume, to_here, output_shape=target.shape, order=0, mode="grid-constant", cval=outside
        )


@dataclass(frozen=True)
class Header:
    grid: Grid
    n_volumes: int
    repetition_time: float | None  # seconds, where the file states its unit
    description: str


def is_nifti(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def stem(path: Path) -> str:
    return path.name[: path.name.lower().rindex(".nii")]


def read_header(path: Path) -> Header:
    image = _open(path)
    with _refusing_damage(path):
        n_volumes = math.prod(image.shape[3:])
        unit = _SECONDS.get(image.header.get_xyzt_units()[1])
        seconds = float(image.header["pixdim"][4]) * unit if unit else None
        description = image.header["descrip"].item().decode("ascii", "replace")
    return Header(Grid((*image.shape, 1)[:3], image.affine), n_volumes, seconds, description)


def read_volumes(path: Path, progress: Progress = silent) -> np.ndarray:
    """The image as (x, y, z, volumes), in the type that it was saved in."""
    image = _open(path)
    shape = (*(*image.shape, 1)[:3], math.prod(image.shape[3:]))
    if math.prod(shape) > MAX_VALUES:
        raise InputError(
            f"{quoted(path.name)} holds {math.prod(shape):,} values, and the limit is {MAX_VALUES:,}. "
            "Resample it to larger voxels, or save each run as its own file."
        )
    with _refusing_damage(path), nibabel.openers.ImageOpener(str(path)) as stream:
        source = type(image).from_stream(stream.fobj).dataobj.reshape(shape)
        scaled = (source.slope, source.inter) != (1, 0)
        volumes = np.empty(shape, np.float32 if scaled else source.dtype.newbyteorder("="), order="F")
        for block in volume_blocks(shape):
            progress(block.start / shape[3], f"Reading {path.name}")
            volumes[..., block] = source[..., block]
        stream.read(1)  # gzip checks its checksum only on reaching the end
    return volumes


def read_mask(path: Path, grid: Grid) -> np.ndarray:
    """Which voxels of `grid` lie inside the mask."""
    header = read_header(path)
    if header.n_volumes > 1:
        raise InputError(f"The mask {quoted(path.name)} has {header.n_volumes} volumes. Give a 3-D image.")
    inside = header.grid.sample((read_volumes(path)[..., 0] > 0).view(np.uint8), grid) > 0
    if not inside.any():
        raise InputError(f"The mask {quoted(path.name)} covers none of the image. Are both in one space?")
    return inside


def volume_blocks(shape: tuple[int, ...]) -> list[slice]:
    """Runs of volumes that are each quick to process, so that progress can be shown between them."""
    step = max(1, _VALUES_AT_ONCE // math.prod(shape[:3]))
    return [slice(start, start + step) for start in range(0, shape[3], step)]


def content_digest(path: Path) -> str:
    """A hash of every byte. A large file's is remembered for as long as the file is untouched."""
    with _refusing_damage(path):
        status = path.stat()
    if status.st_size <= _HASHED_AFRESH_BYTES:
        return _hashed(path)
    identity = digest(str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return str(remembered("digests", f"{identity}.npy", lambda: np.array(_hashed(path))))


def _hashed(path: Path) -> str:
    with _refusing_damage(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _open(path: Path) -> Any:
    with _refusing_damage(path):
        if not path.stat().st_size:
            raise InputError(f"{quoted(path.name)} is empty. Copy or download it again.")
        image = nibabel.load(path) if is_nifti(path) else None
    if not isinstance(image, nibabel.Nifti1Image) or image.get_data_dtype().kind not in "iuf":
        raise InputError(f"{quoted(path.name)} is not a NIfTI volume of real numbers (.nii or .nii.gz).")
    placed = np.isfinite(image.affine).all() and np.linalg.det(image.affine)
    if not placed or len(image.shape) < 2 or min(image.shape) < 1:
        raise InputError(f"{quoted(path.name)} has a damaged header. Export it again.")
    if sum(length > 1 for length in image.shape[3:]) > 1:
        raise InputError(f"{quoted(path.name)} has {len(image.shape)} dimensions, and at most 4 can be read.")
    return image


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path.") from error
    except PermissionError as error:
        raise InputError(f"There is no permission to read {path}.") from error
    except (
        OSError,
        EOFError,
        KeyError,
        ValueError,
        zlib.error,
        nibabel.filebasedimages.ImageFileError,
        nibabel.spatialimages.HeaderDataError,
        nibabel.wrapstruct.WrapStructError,
    ) as error:
        raise InputError(
            f"{quoted(path.name)} is truncated or damaged, or is not a NIfTI image. "
            "Copy or download it again."
        ) from error

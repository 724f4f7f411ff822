"""Wherever the disk fills, there is a clear message or an unharmed result; with room again, all is well."""

import errno
import gzip
import io
import os
import shutil
import sys
import tarfile
import zipfile
from contextlib import contextmanager
from itertools import count

import nibabel
import numpy as np
import pandas as pd
import pytest
import requests

from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.datasets.catalog import adhd200, simulated_images
from mosvm_core.datasets.catalog.simulated_images import cached_images, write_simulated_images
from mosvm_core.datasets.files.disk import save_array
from mosvm_core.datasets.files.uploads import keep_upload, unpacked
from mosvm_core.datasets.images import nifti
from mosvm_core.datasets.images.atlases import load_atlas
from mosvm_core.datasets.series.aal import AAL_CODES
from mosvm_core.digest import digest
from mosvm_core.errors import Cancelled, InputError, MosvmError

resource = pytest.importorskip("resource")


@contextmanager
def files_cut_at(n_bytes):
    """The system itself refuses writes past this size. Python ignores the signal that comes with it."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # or an import could leave half a .pyc
        resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def full_from(step):
    """No room for a new folder, a new name or a flush, from this one on. Yields those that were refused."""
    steps, refused = count(), []

    def guarded(name):
        def call(*args, **options):
            if not (name == "mkdir" and os.path.isdir(args[0])) and next(steps) >= step:
                refused.append(name)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*args, **options)

        real = getattr(os, name)
        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("mkdir", "rename", "replace", "fsync"):
            patch.setattr(os, name, guarded(name))
        yield refused


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSVM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def files_in(folder):
    return {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}


def content_of(folder):
    return {name: path.read_bytes() for name, path in files_in(folder).items()}


@pytest.fixture
def outcomes(cache):
    """Run `work` with the disk filling at each point, and again with room. Gives the kinds of outcome."""

    def outcomes(work, sizes=()):
        expected, seen = work(), set()
        # One byte short of a whole file, the loss shows only when the file is closed.
        lengths = {path.stat().st_size - 1 for path in files_in(cache).values()}

        def attempt(full_disk):
            shutil.rmtree(cache, ignore_errors=True)
            try:
                with full_disk as refused:
                    result = work()
            except MosvmError as error:
                assert any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EFBIG))
                assert "MOSVM_CACHE" in str(error)
                seen.add(type(error))
            else:
                assert result == expected
                seen.add("unharmed")
            assert not [*cache.rglob(".writing-*"), *cache.rglob("*.unfinished")]
            assert work() == expected
            return refused

        for size in {0, *sizes, *lengths}:
            attempt(files_cut_at(size))
        assert any(not attempt(full_from(step)) for step in range(100))
        return seen

    return outcomes


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return write_simulated_images(tmp_path_factory.mktemp("images"), 2, 12)


@pytest.fixture
def archive(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "study.zip", "w") as packed:
        packed.writestr("a.csv", "1,2\n" * 10)
        packed.writestr("more/b.csv", "3,4\n" * 30_000)
    return path


def test_an_upload(outcomes, archive):
    files = [("c.csv", io.BytesIO(b"5,6\n")), ("study.zip", io.BytesIO(archive.read_bytes()))]
    assert InputError in outcomes(lambda: content_of(keep_upload(files)))


def test_a_zip(outcomes, archive):
    assert InputError in outcomes(lambda: content_of(unpacked(archive)))


def test_zips_unused_for_a_week_make_room_first(cache, archive):
    old = unpacked(archive)
    os.utime(old.parent, (0, 0))
    assert unpacked(archive) == old and old.parent.stat().st_mtime > 0
    os.utime(old.parent, (0, 0))
    with pytest.raises(InputError, match="Free some space"), files_cut_at(0):
        unpacked(archive.rename(archive.with_stem("other")))
    assert not files_in(cache)


def test_an_array_is_never_cut_short_in_silence(tmp_path):
    with pytest.raises(MosvmError), files_cut_at(9000):
        save_array(np.ones(1200), tmp_path / "a.npy")
    assert not any(tmp_path.iterdir())


def test_region_series_and_digests_are_mere_caches(outcomes, images, monkeypatch):
    monkeypatch.setattr(nifti, "_HASHED_AFRESH_BYTES", 0)
    assert outcomes(lambda: load_dataset(images).digest) == {"unharmed"}


def test_a_damaged_cache_of_series_is_written_anew(cache, images):
    expected, whole = load_dataset(images).digest, content_of(cache)
    for length, path in zip((0, 1000), files_in(cache).values(), strict=True):
        os.truncate(path, length)
    assert load_dataset(images).digest == expected and content_of(cache) == whole


def test_no_subject_is_left_out_for_want_of_room(outcomes, images):
    def reduced():
        scans = load_dataset(DataSpec(str(images), atlas="learned")).samples
        return digest([(scan.outline(), np.asarray(scan.loadings())) for scan in scans])

    assert MosvmError in outcomes(reduced)


def test_the_catalogs_simulated_images(outcomes, monkeypatch):
    monkeypatch.setattr(simulated_images, "IMAGE_COHORT", (2, 10))
    assert InputError in outcomes(lambda: content_of(cached_images()))


def test_simulated_images_leave_the_folder_empty_for_the_next_try(tmp_path, images):
    def cancel(fraction, step):
        if fraction:
            raise Cancelled

    with pytest.raises(InputError, match="has room"), files_cut_at(10_000):
        write_simulated_images(tmp_path, 2, 12)
    with pytest.raises(Cancelled):
        write_simulated_images(tmp_path, 2, 12, progress=cancel)
    assert content_of(write_simulated_images(tmp_path, 2, 12)) == content_of(images)


@pytest.fixture
def serve(monkeypatch):
    """Answer every request with these bytes, without any connection."""

    def serve(body):
        def send(adapter, request, **options):
            response = requests.Response()
            response.status_code, response.raw, response.request = 200, io.BytesIO(body), request
            return response

        monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)

    return serve


def test_a_download_by_pooch(outcomes, serve, real_data):
    serve(b"".join((real_data / "uci" / "bupa.data").read_bytes().splitlines(keepends=True)[-345:]))
    assert InputError in outcomes(lambda: load_dataset("liver-disorders").digest)


@pytest.mark.filterwarnings("ignore::UserWarning")  # of the labels that this small atlas lacks
def test_a_download_that_nilearn_unpacks(outcomes, serve):
    labels = nibabel.Nifti1Image(np.reshape(AAL_CODES, (29, 2, 2)).astype("f4"), np.eye(4))
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, body in {"AAL.nii": labels.to_bytes(), "AAL.xml": b"<atlas/>"}.items():
            member = tarfile.TarInfo(f"aal/atlas/{name}")
            member.size = len(body)
            archive.addfile(member, io.BytesIO(body))
    serve(body := gzip.compress(packed.getvalue()))
    assert InputError in outcomes(lambda: load_atlas("aal").key, sizes=[len(body) - 1, len(body) + 1])


def test_an_own_copy_is_read_without_writing(cache, tmp_path):
    (folder := tmp_path / "copy").mkdir()
    table = {"participant_id": [1, 2], "site": "KKI", "diagnosis": ["ADHD", "control"]}
    pd.DataFrame(table).to_csv(folder / "participants.tsv", sep="\t", index=False)
    for number in (1, 2):
        np.savetxt(folder / f"00{number}.1D", np.random.default_rng(number).random((12, 3)))
    adhd200.set_own_copy(folder)
    with files_cut_at(0):
        with pytest.raises(MosvmError):
            adhd200.set_own_copy(folder)
        assert list(load_dataset("kki").y) == [True, False]

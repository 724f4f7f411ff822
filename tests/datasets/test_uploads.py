import io
import stat
import zipfile

import numpy as np
import pytest

from mosvm_core.datasets import limits, load_dataset
from mosvm_core.datasets.files.uploads import keep_upload
from mosvm_core.errors import InputError
from mosvm_core.storage import data_folder

SERIES = np.random.default_rng(0).normal(size=(4, 20, 5)).round(3)
FILES = {f"{row}.1D": "\n".join(" ".join(map(str, line)) for line in SERIES[row]) for row in range(4)}
FILES["participants.csv"] = "id,dx\n0,1\n1,0\n2,1\n3,0\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer


def link():
    member = zipfile.ZipInfo("link.csv")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def test_a_zip_and_loose_files_read_alike(tmp_path):
    archive = zipped({f"study\\{name}": text for name, text in FILES.items()} | {"__MACOSX/._0.1D": "\0"})
    (tmp_path / "study.zip").write_bytes(archive.getvalue())
    loose = [(name, io.BytesIO(text.encode())) for name, text in FILES.items()]
    for source in (tmp_path / "study.zip", keep_upload([("study.zip", archive)]), keep_upload(loose)):
        assert np.array_equal(np.stack(load_dataset(source).samples), SERIES)


def test_a_changed_zip_is_unpacked_anew(tmp_path):
    for n_rows in (2, 3):
        (tmp_path / "t.zip").write_bytes(zipped({"t.csv": "x,dx\n" + "1.5,1\n2.5,0\n" * n_rows}).getvalue())
        assert len(load_dataset(tmp_path / "t.zip")) == 2 * n_rows


def test_each_upload_has_its_own_private_folder():
    first, second = (keep_upload([("t.csv", io.BytesIO(b"x"))]) for _ in range(2))
    assert first != second
    assert first.is_relative_to(data_folder("uploads"))
    assert first.read_bytes() == b"x"


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        *(
            ([("a.zip", zipped({name: "x"}))], "outside its folder")
            for name in ("../x", "a/../../x", "..\\x")
        ),
        ([("../x", io.BytesIO(b"x"))], "outside its folder"),
        ([("a.zip", zipped({link(): "t.csv"}))], "link"),
        ([("a.zip", zipped({}))], "no files"),
        ([("a.zip", io.BytesIO())], "empty, damaged"),
        ([("a.zip", io.BytesIO(zipped(FILES).getvalue()[:500]))], "damaged"),
        ([("a.zip", zipped({"big.csv": "0" * 2**21}))], "Unpacked, a.zip is larger than the limit of 1 MB"),
        ([("big.csv", io.BytesIO(bytes(2**21)))], "upload is larger than the limit of 1 MB"),
        ([("a.csv", io.BytesIO(b"1")), ("a.csv", io.BytesIO(b"2"))], "Two files are named 'a.csv'"),
    ],
)
def test_refusals_leave_nothing_behind(monkeypatch, upload, cause):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 2**20)
    before = set(data_folder("uploads").iterdir())
    with pytest.raises(InputError, match=cause):
        keep_upload(upload)
    assert set(data_folder("uploads").iterdir()) == before


def test_a_full_folder_refuses_more_and_loses_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("MOSVM_CACHE", str(tmp_path))
    monkeypatch.setattr(limits, "MAX_KEPT_BYTES", 2**20)
    kept = keep_upload([("a.csv", io.BytesIO(bytes(2**20)))])
    with pytest.raises(InputError, match="Earlier uploads fill the limit of 1 MB"):
        keep_upload([("b.csv", io.BytesIO(b"x"))])
    assert kept.exists()


@pytest.mark.parametrize("name", ["/x", "C:/x"])
def test_absolute_names_are_refused(name):
    with pytest.raises(InputError, match="outside its folder"):
        keep_upload([(name, io.BytesIO(b"x"))])

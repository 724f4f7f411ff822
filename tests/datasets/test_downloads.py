"""The real fetchers ask for their real addresses, and every request is turned to a stand-in on loopback."""

import gzip
import hashlib
import io
import socket
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import nibabel
import numpy as np
import pandas as pd
import pytest
import requests
from nilearn.datasets.func import adhd_ids

from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.datasets.catalog import entries as catalog
from mosvm_core.datasets.catalog.downloads import download, is_downloaded
from mosvm_core.datasets.images.atlases import load_atlas
from mosvm_core.datasets.series.aal import AAL_CODES, aal_regions
from mosvm_core.errors import Cancelled, InputError

LIVER = "https://archive.ics.uci.edu/ml/machine-learning-databases/liver-disorders/bupa.data"
ABIDE = "https://s3.amazonaws.com/fcp-indi/data/Projects/ABIDE_Initiative"
SMITH = "https://www.fmrib.ox.ac.uk/datasets/brainmap+rsns/PNAS_Smith09_rsn10.nii.gz"
PORTAL = b"<html><body>Sign in to the guest network</body></html>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = f"https:/{self.path}"
        self.server.requested.append(url)
        if (body := self.server.files.get(url)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if url in self.server.broken else body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def web(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSVM_CACHE", str(tmp_path / "cache"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.broken, server.requested, server.port = {}, set(), [], server.server_port
    send = requests.adapters.HTTPAdapter.send

    def send_to_stand_in(adapter, request, **options):
        request.url = f"http://127.0.0.1:{server.port}/{request.url.removeprefix('https://')}"
        return send(adapter, request, **(options | {"proxies": {}}))

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send_to_stand_in)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def liver(real_data):
    """As published: this copy has gained a header."""
    return b"".join((real_data / "uci" / "bupa.data").read_bytes().splitlines(keepends=True)[-345:])


def tgz(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, body in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(body)
            archive.addfile(member, io.BytesIO(body))
    return packed.getvalue()


def image(values):
    return nibabel.Nifti1Image(values.astype("f4"), np.eye(4)).to_bytes()


def serve_aal(web):
    labels = "".join(
        f"<label><index>{code}</index><name>{name}</name></label>"
        for code, name in zip(AAL_CODES, aal_regions().names, strict=True)
    )
    files = {
        "AAL.nii": image(np.reshape(AAL_CODES, (29, 2, 2))),
        "AAL.xml": f"<atlas>{labels}</atlas>".encode(),
    }
    packed = tgz({f"aal/atlas/{name}": body for name, body in files.items()})
    web.files["https://www.gin.cnrs.fr/AAL_files/aal_for_SPM12.tar.gz"] = packed


def serve_abide(web, count=12):
    people = pd.DataFrame({"SUB_ID": 50003 + np.arange(count), "DX_GROUP": 1 + (np.arange(count) > 3)})
    people["FILE_ID"] = [f"{'Pitt' if n % 2 else 'UM_1'}_{n:07}" for n in people["SUB_ID"]]
    checks = ["qc_rater_1", "qc_anat_rater_2", "qc_func_rater_2", "qc_anat_rater_3", "qc_func_rater_3"]
    people = people.assign(SEX=1, AGE_AT_SCAN=12.5, FIQ=-9999, SITE_ID="PITT", **dict.fromkeys(checks, "OK"))
    people.loc[count - 1, "qc_rater_1"] = "fail"
    web.files[f"{ABIDE}/Phenotypic_V1_0b_preprocessed1.csv"] = people.to_csv().encode()
    urls = [f"{ABIDE}/Outputs/cpac/filt_noglobal/rois_aal/{name}_rois_aal.1D" for name in people["FILE_ID"]]
    for seed, url in enumerate(urls):
        series = pd.DataFrame(
            np.random.default_rng(seed).random((12, 116)), columns=[f"#{c}" for c in AAL_CODES]
        )
        web.files[url] = series.to_csv(sep="\t", index=False).encode()
    return urls


def test_liver_disorders_is_fetched_once_and_says_what_its_label_is(web, liver):
    web.files[LIVER] = liver
    assert catalog.find_entry("liver-disorders").status == "download, under 1 MB"
    dataset = load_dataset("liver-disorders")
    assert (len(dataset), dataset.y.sum(), dataset.n_features) == (345, 145, 6)
    assert "not a diagnosis" in " ".join(dataset.warnings)
    assert load_dataset("liver-disorders").digest == dataset.digest and web.requested == [LIVER]
    assert catalog.find_entry("liver-disorders").status == "downloaded"


def test_cardiotocography_has_only_the_measures(web, real_data):
    web.files[catalog.find_entry("cardiotocography").url] = (real_data / "uci" / "CTG.xls").read_bytes()
    dataset, clean = load_dataset("cardiotocography"), pd.read_csv(real_data / "uci" / "fetal_health.csv")
    np.testing.assert_allclose(dataset.samples, clean.iloc[:, :21], atol=1e-3)
    assert (dataset.y == (clean["fetal_health"] > 1)).all()


def test_cni2019_resumes_after_a_break(web, real_data):
    root, url = real_data / "cni2019", catalog.find_entry("cni2019").url
    web.files = {
        f"{url}/{path.relative_to(root).as_posix()}": path.read_bytes() for path in root.rglob("*.csv")
    }
    web.broken = {f"{url}/Training/sub-052/timeseries_aal.csv"}
    with pytest.raises(InputError, match="connection broke"):
        load_dataset("cni2019")
    web.broken = set()
    dataset = load_dataset("cni2019")
    assert (len(dataset), dataset.y.sum(), dataset.n_features) == (200, 100, 90)
    assert len(web.requested) == 201 + 1


def test_mnist_is_fifty_nines_at_half_the_resolution(web, monkeypatch):
    digits = np.arange(1500) % 10
    np.savez(
        packed := io.BytesIO(), x_train=np.tile(digits[:, None, None], (28, 28)).astype("u1"), y_train=digits
    )
    entry = replace(catalog.find_entry("mnist"), sha256=hashlib.sha256(packed.getvalue()).hexdigest())
    monkeypatch.setattr(catalog, "entries", lambda: (entry,))
    web.files[entry.url] = packed.getvalue()
    dataset = load_dataset("mnist")
    assert (len(dataset), dataset.y.sum(), dataset.n_features) == (1050, 50, 196)
    assert (dataset.y == (dataset.samples["pixel_7_7"] == 9)).all()


def test_nilearns_adhd_scans_are_joined_by_id(web):
    serve_aal(web)
    ids, base = adhd_ids(), "https://www.nitrc.org/frs/download.php"
    people = pd.DataFrame({"Subject": sorted(map(int, ids))}).assign(sex="M", age=10, site="NYU")
    people = people.assign(adhd=people["Subject"] % 2, full_2_iq=100, full_4_iq=np.nan)
    table = {"ADHD200_40subs_motion_parameters_and_phenotypics.csv": people.to_csv().encode()}
    web.files[f"{base}/7781/adhd40_metadata.tgz"] = tgz(table)
    for number, name in enumerate(ids):
        rng, length = np.random.default_rng(number), 20 + int(name) % 2  # so that a scan shows its diagnosis
        regressors = pd.DataFrame(rng.random((length, 3)), columns=["csf", "motion-x", "global"])
        files = {
            f"data/{name}/{name}_rest_tshift_RPI_voreg_mni.nii.gz": gzip.compress(
                image(rng.random((29, 2, 2, length)))
            ),
            f"data/{name}/{name}_regressors.csv": regressors.to_csv(sep="\t", index=False).encode(),
        }
        web.files[f"{base}/{7782 + number}/adhd40_{name}.tgz"] = tgz(files)
    dataset = load_dataset("adhd200")
    assert (len(dataset), dataset.n_features, dataset.regions.atlas) == (40, 90, "AAL")
    assert [len(series) == 21 for series in dataset.samples] == dataset.y.tolist()
    assert "'motion-x', 'csf' regressed out" in " ".join(dataset.notes)
    assert load_dataset(DataSpec("adhd200", atlas="learned")).kind == "scans"


@pytest.mark.parametrize("spoiled", ["table", "series"])
def test_a_login_page_cannot_poison_abide(web, spoiled):
    urls = serve_abide(web)
    web.files[urls[10] if spoiled == "series" else f"{ABIDE}/Phenotypic_V1_0b_preprocessed1.csv"] = PORTAL
    with pytest.raises(InputError, match="thrown away"):
        load_dataset("abide")
    serve_abide(web)
    dataset = load_dataset("abide")
    assert (len(dataset), dataset.y.sum(), dataset.positive, dataset.n_features) == (11, 4, "autism", 90)
    assert "iq" not in dataset.covariates


def test_msdl_and_smith(web):
    maps = np.random.default_rng(0).random((4, 4, 4, 10))
    web.files[SMITH] = PORTAL
    with pytest.raises(InputError, match="thrown away"):
        load_atlas("smith")
    web.files[SMITH] = gzip.compress(image(maps))
    assert load_atlas("Smith").regions.names[3] == "Default mode"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("MSDL_rois/msdl_rois.nii", image(maps[..., :2]))
        archive.writestr(
            "MSDL_rois/msdl_rois_labels.csv", "x,y,z,name,net name\n1,2,3, L Aud,Aud\n1,2,3, R Aud,Aud\n"
        )
    web.files["https://team.inria.fr/parietal/files/2015/01/MSDL_rois.zip"] = packed.getvalue()
    regions = load_atlas("msdl").regions
    assert (regions.atlas, regions.names) == ("MSDL", ("L Aud", "R Aud"))


@pytest.mark.parametrize(("body", "message"), [(None, "answered 404"), (PORTAL, "published checksum")])
def test_a_wrong_file_never_reaches_the_cache(web, body, message):
    web.files[LIVER] = body
    with pytest.raises(InputError, match=message):
        load_dataset("liver-disorders")
    assert not is_downloaded("liver-disorders")


@pytest.mark.parametrize("name", [entry.name for entry in catalog.entries() if entry.access == "download"])
def test_offline_a_download_says_why(web, name):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        web.port = closed.getsockname()[1]
        with pytest.raises(InputError, match="cannot be reached"):
            load_dataset(name)


def test_a_download_reports_its_bytes_and_can_be_cancelled():
    released, steps = threading.Event(), []

    def fetch(folder):
        (folder / "part").write_bytes(bytes(500_000))
        released.wait(30)
        yield
        steps.append("finished")

    def cancel_at_half(fraction, step):
        if fraction >= 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        download("slow", "a slow file", fetch, cancel_at_half, megabytes=1)
    assert not is_downloaded("slow")
    released.set()
    assert (download("slow", "a slow file", fetch) / "part").exists()
    assert steps == ["finished"]

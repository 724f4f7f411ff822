"""The real fetchers ask for their real addresses, and every request is turned to a stand-in on loopback."""

import gzip
import hashlib
import io
import shutil
import socket
import ssl
import subprocess
import sys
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
from mosvm_core.datasets.catalog import downloads
from mosvm_core.datasets.catalog.downloads import download, is_downloaded
from mosvm_core.datasets.catalog.entries import entries, find_entry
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
        if refusals := self.server.refusals.get(url):
            self.send_response(refusals.pop(0))
            self.send_header("Retry-After", self.server.retry_after)
            return self.end_headers()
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
    server.refusals, server.retry_after, server.scheme = {}, "", "http"
    monkeypatch.setattr(downloads, "_RETRY_SECONDS", (0, 0, 0))
    send = requests.adapters.HTTPAdapter.send

    def send_to_stand_in(adapter, request, **options):
        request.url = f"{server.scheme}://127.0.0.1:{server.port}/{request.url.removeprefix('https://')}"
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
    assert find_entry("liver-disorders").status == "download, under 1 MB"
    dataset = load_dataset("liver-disorders")
    assert (len(dataset), dataset.y.sum(), dataset.n_features) == (345, 145, 6)
    assert "not a diagnosis" in " ".join(dataset.warnings)
    assert load_dataset("liver-disorders").digest == dataset.digest and web.requested == [LIVER]
    assert find_entry("liver-disorders").status == "downloaded"


def test_cardiotocography_has_only_the_measures(web, real_data):
    web.files[find_entry("cardiotocography").url] = (real_data / "uci" / "CTG.xls").read_bytes()
    dataset, clean = load_dataset("cardiotocography"), pd.read_csv(real_data / "uci" / "fetal_health.csv")
    np.testing.assert_allclose(dataset.samples, clean.iloc[:, :21], atol=1e-3)
    assert (dataset.y == (clean["fetal_health"] > 1)).all()


def test_cni2019_resumes_after_a_break(web, real_data):
    root, url = real_data / "cni2019", find_entry("cni2019").url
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
    entry = replace(find_entry("mnist"), sha256=hashlib.sha256(packed.getvalue()).hexdigest())
    monkeypatch.setattr("mosvm_core.datasets.catalog.entries.entries", lambda: (entry,))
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


@pytest.mark.parametrize("name", [entry.name for entry in entries() if entry.access == "download"])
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
        yield []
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


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_asked_again(web, liver, status):
    web.files[LIVER], web.refusals[LIVER] = liver, [status] * 3
    assert len(load_dataset("liver-disorders")) == 345 and len(web.requested) == 4


def test_each_part_has_its_own_tries_and_no_whole_file_comes_twice(web):
    urls = serve_abide(web)
    web.refusals = {urls[1]: [503] * 3, urls[10]: [429] * 3}
    assert len(load_dataset("abide")) == 11 and len(web.requested) == 1 + 11 + 6


@pytest.mark.parametrize(("status", "n_tries"), [(503, 4), (403, 1)])
def test_a_server_that_keeps_refusing_is_named(web, status, n_tries):
    web.refusals[LIVER] = [status] * 9
    with pytest.raises(InputError, match=f"answered {status}"):
        load_dataset("liver-disorders")
    assert len(web.requested) == n_tries


def test_the_wait_that_a_server_asks_for_is_kept_and_can_be_cancelled(web, liver):
    web.files[LIVER], web.refusals[LIVER], web.retry_after = liver, [429], "3600"

    def cancel_once_refused(fraction, step):
        if web.requested:
            raise Cancelled

    with pytest.raises(Cancelled):
        load_dataset("liver-disorders", cancel_once_refused)
    assert web.requested == [LIVER] and len(load_dataset("liver-disorders")) == 345


def test_one_bad_file_costs_only_its_own_part(web):
    urls = serve_abide(web)
    web.files[urls[10]] = PORTAL
    with pytest.raises(InputError, match="thrown away"):
        load_dataset("abide")
    serve_abide(web)
    assert len(load_dataset("abide")) == 11
    assert [web.requested.count(url) for url in urls[:11]] == [1] * 10 + [2]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the stand-in's certificate")
def test_a_proxys_certificate_can_be_trusted_by_every_fetcher(web, liver, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stand-in -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    web.socket, web.scheme = context.wrap_socket(web.socket, server_side=True), "https"
    web.files = {LIVER: liver, SMITH: gzip.compress(image(np.random.default_rng(0).random((4, 4, 4, 10))))}
    monkeypatch.setattr(requests.adapters, "DEFAULT_CA_BUNDLE_PATH", requests.certs.where())  # to restore it
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match="is not trusted"):
        load_atlas("smith")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
    with pytest.raises(InputError, match=r"absent\.pem do not exist"):
        load_atlas("smith")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert len(load_atlas("smith").regions.names) == 10 and len(load_dataset("liver-disorders")) == 345


RIVAL = """
from mosvm_core.datasets.catalog.downloads import download

def fetch(folder):
    yield []
    (folder / "by the rival").touch()

print(download("one", "one", fetch, lambda fraction, step: print(step, flush=True)))
"""


def test_a_second_process_waits_for_the_first_and_fetches_nothing():
    rivals = []

    def fetch(folder):
        yield []
        rivals.append(subprocess.Popen([sys.executable, "-c", RIVAL], stdout=subprocess.PIPE, text=True))
        for _ in range(4):  # it has begun, and reports on this draft
            assert rivals[0].stdout.readline().startswith("Downloading")
        (folder / "by the first").touch()

    folder = download("one", "one", fetch)
    assert rivals[0].communicate()[0].splitlines()[-1] == str(folder)
    assert [path.name for path in folder.iterdir()] == ["by the first"]

"""What the server may reach: other hosts never, and its own folders only while it is private."""

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util

from mosvm_core.datasets import DataSpec
from mosvm_core.datasets.catalog import entries as catalog
from mosvm_core.datasets.files.folders import user_path
from mosvm_core.datasets.paths import paths_of
from mosvm_core.errors import InputError
from mosvm_core.storage import data_folder

_LOOPBACK = {"localhost", "127.0.0.1", "::1", "[::1]"}


def forbid_address_lookups() -> None:
    """If another site's page connects, Streamlit would ask an outside host for this machine's address."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def receive_uploads_in_memory() -> None:
    """Streamlit holds them there anyway. Spooled, one over 1 MB would fail unexplained on a full disk."""
    MultiPartParser.spool_max_size = 0  # no limit


def may_read_folders() -> bool:
    """Whether visitors may name the server's files: only while nobody else can reach it."""
    hosts = set(st.get_option("server.allowedHosts"))  # any other name means a proxy in front
    return st.get_option("server.address") in _LOOPBACK and bool(hosts) and hosts <= _LOOPBACK


def require_readable(spec: DataSpec) -> None:
    """Refuse a path outside the visitor's uploads on a shared server, however the spec arrived."""
    if may_read_folders():
        return
    uploads = data_folder("uploads").resolve()
    own_copy = catalog.is_entry(spec.source) and catalog.find_entry(spec.source).access == "own copy"
    if own_copy or any(uploads not in user_path(path).resolve().parents for path in paths_of(spec).values()):
        raise InputError(
            "This server is open to other machines, so it reads none of its folders. Upload the files."
        )

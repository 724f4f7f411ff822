"""Streamlit's own command, with what must be in place before the first visitor."""

from streamlit.runtime.pages_manager import PagesManager
from streamlit.web.cli import main

from mosvm_core.ui.server import forbid_address_lookups

forbid_address_lookups()
# Or the first visitor gets a sidebar made from pages/, not app.py's.
PagesManager.uses_pages_directory = False
main(prog_name="streamlit")

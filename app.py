"""The dashboard: `streamlit run app.py`."""

from mosvm_core.ui import shell

shell.run()

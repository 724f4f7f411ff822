"""The dashboard: `streamlit run app.py`."""

from mosvm_core.ui import server, shell

server.receive_uploads_in_memory()
shell.run()

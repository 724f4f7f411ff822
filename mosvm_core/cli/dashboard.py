"""Start the dashboard's server."""

import runpy
import sys

from mosvm_core.storage import APP_ROOT


def serve(port: int | None, no_browser: bool, serve_as: str | None) -> None:
    """Run until interrupted. The rest of the settings are in .streamlit/config.toml beside app.py."""
    options = {"server.port": port, "server.headless": "true" if no_browser else None}
    if serve_as:
        options |= {"server.address": "0.0.0.0", "browser.serverAddress": serve_as}
    arguments = [f"--{name}={value}" for name, value in options.items() if value is not None]
    if serve_as:
        arguments += [f"--server.allowedHosts={host}" for host in (serve_as, "localhost", "127.0.0.1")]
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *arguments]
    # By name, since the command and the dashboard share no code.
    runpy.run_module("mosvm_core.ui", run_name="__main__")

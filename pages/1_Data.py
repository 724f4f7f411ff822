from mosvm_core.ui import shell

shell.open_page("Data")

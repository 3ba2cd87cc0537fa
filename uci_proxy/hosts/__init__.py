"""Setting the proxy up in a GUI or match runner."""

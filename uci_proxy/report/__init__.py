"""Pages and plots. Nothing here is loaded while the proxy plays."""

"""Run tasks on a local pool or on a Dask cluster, behind one interface."""

"""Runs jobs on other machines, through Dask. Only `serve --workers` and `worker` import this package's modules."""

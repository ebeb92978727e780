"""Playing on a Dask cluster. `client` runs in the main process, `dask_worker` on each machine."""

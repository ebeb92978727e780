"""Playing on a Dask cluster. Only `pool` and `remote` know Dask."""

"""Lays out the results of the analysis commands, such as `arena verify`, as reports.

Each module shows the results of the module with the same name in `arena.analysis`.
"""

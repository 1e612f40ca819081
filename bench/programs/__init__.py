"""Whole analyses, written as in a notebook and not tuned for any engine.

Each has `make(folder, rows)`, which writes its input, and `run(folder)`, which returns its results.
"""

"""The profiler: which calls and lines ran fast, which ran in stock, and why."""

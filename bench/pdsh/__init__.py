"""PDS-H: 22 queries derived from TPC-H's, whose published results these do not compare with.

Each has the specification's validation parameters, and runs on tables that are already in memory.
"""

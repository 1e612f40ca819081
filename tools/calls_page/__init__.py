"""Writes docs/calls.md: each accelerated call, and the reasons for which its steps decline."""

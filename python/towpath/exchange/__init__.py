"""Hands arrays and tables from one library to another."""

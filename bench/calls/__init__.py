"""Everyday calls beyond group-by and join, in stock pandas, towpath and Polars."""

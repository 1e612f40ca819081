"""A job that is larger than its memory limit, beside stock pandas with all the memory it wants."""

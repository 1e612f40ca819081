"""One adapter for each library, which holds its quirks. Each imports its library."""

"""The only place that uses pandas' private names."""

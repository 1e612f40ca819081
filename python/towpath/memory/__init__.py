"""The memory limit: its options, the processes that it covers, and its reports."""

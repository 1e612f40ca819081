"""What towpath can learn of a function that a program passes to pandas, and how it runs one."""

"""What pandas means: each rule is a guard and a fast path for one of its functions."""

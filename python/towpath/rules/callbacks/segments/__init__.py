"""Runs a function of one group or window, a segment, on many of them at once.

`plan` walks the function's graph once for a whole batch of segments. A step along each segment,
such as a sum, is one of the engine's ops. A step on each element is NumPy's or pandas' own, on all
of the batch's elements. Every value has one type across a batch: where segments would differ in a
type or a branch, the batch is split, and each part starts again.

Only what these modules list is ever called, so a function that gets through is pure.
"""

"""The inputs that each function is tried on, a file for each function.

Shapes, masks and the order of labels are fixed, so every marking rule is exercised whatever the seed. The seed draws
only the values. Each function's first cases are small enough for paper.
"""

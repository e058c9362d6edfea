"""Every plot of the product, in one style. This is the only package that imports matplotlib.

Each `draw_*` function takes plain data and returns a matplotlib `Figure`; `style.figure_bytes` makes a file of it.
"""

"""Each paper's own figures and tables, with its published values on top of ours.

A file has its paper's name, and lists in `FIGURES` what it draws. The published values come from
the claims in the result's manifest, so none stands in this code.
"""

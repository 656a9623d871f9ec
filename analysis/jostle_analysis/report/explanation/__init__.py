"""The report of a folder that `jostle explain` wrote."""

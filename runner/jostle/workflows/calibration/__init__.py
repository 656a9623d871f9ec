"""Fits the virtual board to a result folder. docs/guides/calibration.md describes the method."""

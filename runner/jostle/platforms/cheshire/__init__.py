"""Cheshire, a RISC-V host with an accelerator behind an IOMMU. docs/papers/sva.md is the guide."""

"""Plumbing that every part uses: argument checks, batches and the SIMD level."""

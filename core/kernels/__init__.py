"""Shared parts of the numba kernels: compiler options, SIMD intrinsics and random numbers."""

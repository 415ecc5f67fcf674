"""Keeps an index in line with folders."""

"""Color search, palettes and comparison for images."""

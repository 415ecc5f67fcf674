"""Color spaces, and their conversion to sRGB."""

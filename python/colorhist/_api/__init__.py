"""The public functions. Each checks its arguments, reads its images and calls the core."""

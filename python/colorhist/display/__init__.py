"""What people see in a browser or a notebook."""

"""Writing a dataset to a folder, and checking and mending one."""

"""What datasets and the writer both use."""

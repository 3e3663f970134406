"""What is settled before anything is written."""

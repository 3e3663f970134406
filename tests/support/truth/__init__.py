"""Expected values from geometry and other libraries, and random shapes beside their true regions."""

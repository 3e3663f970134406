"""PyTorch's DataLoader and torchvision's transforms. Importing `sdfcanvas.datasets` imports neither."""

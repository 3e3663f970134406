"""PyTorch's DataLoader, for the tests in tests/readers."""

import torch
from torch.utils.data import DataLoader


def loader(data, method=None, batch_size=8, **options):
    workers = {"num_workers": 2, "multiprocessing_context": method, "timeout": 300} if method else {}
    return DataLoader(data, batch_size, pin_memory=torch.cuda.is_available(), **workers, **options)

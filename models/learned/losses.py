"""Losses on a batch of scores: positives in the first row, negatives in the others."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid


def bpr_loss(scores: Tensor) -> Tensor:
    """The mean of -ln sigmoid(positive - negative) (Rendle et al. 2009)."""
    return -logsigmoid(scores[:1] - scores[1:]).mean()


def cross_entropy(scores: Tensor) -> Tensor:
    labels = torch.zeros_like(scores)
    labels[0] = 1
    return binary_cross_entropy_with_logits(scores, labels)

"""The compiled loop of the neutral aggregating filter. It works in whole numbers, so the total is kept exactly."""

import heapq

import numpy as np
from numba import njit


def aggregate(amounts: np.ndarray, threshold: int) -> np.ndarray:
    """Return increments that are 0 or at least `threshold`, with the same sum, which must be at least that.

    The lowest non-zero increment below the threshold, the earliest on a tie, is added to the nearest positive one,
    the larger on a tie, until none is left.
    """
    # One number orders by amount and then by position. Zeros at both ends stand for "no neighbour on this side".
    padded = np.pad(amounts, 1)
    positions, bits = np.arange(len(padded)), len(padded).bit_length()
    small = np.flatnonzero((padded < threshold) & (padded != 0))
    queue = np.sort(padded[small] << bits | small)
    left = np.maximum.accumulate(np.where(padded > 0, positions, 0))
    right = np.minimum.accumulate(np.where(padded > 0, positions, len(padded) - 1)[::-1])[::-1].copy()
    _transfer(padded, threshold, queue, bits, left, right)
    return padded[1:-1]


@njit(cache=True)
def _transfer(
    amounts: np.ndarray, threshold: int, queue: np.ndarray, bits: int, left: np.ndarray, right: np.ndarray
) -> None:
    """`left` and `right` lead to the nearest positive increment. None ever turns positive, so the ways only grow."""
    last = np.int64(2**62)
    requeued, head = [last], 0
    while head < len(queue) or requeued[0] != last:
        if head < len(queue) and queue[head] < requeued[0]:
            key = queue[head]
            head += 1
        else:
            key = heapq.heappop(requeued)
        giver = key & (1 << bits) - 1
        if amounts[giver] != key >> bits:  # it has changed since it was queued
            continue
        left[giver], right[giver] = giver - 1, giver + 1
        before, after = _nearest(left, giver), _nearest(right, giver)
        lead = (after - giver) - (giver - before)
        if lead == 0 or amounts[before] == 0 or amounts[after] == 0:
            lead = amounts[before] - amounts[after]
        taker = before if lead >= 0 else after
        amounts[taker] += amounts[giver]
        amounts[giver] = 0
        if amounts[taker] <= 0:
            left[taker], right[taker] = taker - 1, taker + 1
        if amounts[taker] < threshold and amounts[taker] != 0:
            heapq.heappush(requeued, amounts[taker] << bits | taker)


@njit(cache=True)
def _nearest(ways: np.ndarray, position: int) -> int:
    while ways[position] != position:
        ways[position] = ways[ways[position]]
        position = ways[position]
    return position

"""word2vec's skip-gram with negative sampling (Mikolov et al. 2013), on gensim's schedule."""

import numpy as np

from models.arrays import NOBODY, Floats, Ints
from models.compiled import compiled
from models.randomness import scramble

_FREQUENT = 1e-3
"""People with more than about this share of all visits are skipped now and then."""
_LAST_RATE = 1e-4
_NOISE_PER_PERSON = 32


def skip_gram(
    walks: Ints,
    vectors: Floats,
    contexts: Floats,
    window: int,
    negatives: int,
    epochs: int,
    learning_rate: float,
    rng: np.random.Generator,
) -> None:
    """Train both tables in place, at a rate that falls in a straight line."""
    if not len(walks):
        return
    visits = _visits(walks, len(vectors))
    rarity = _FREQUENT * visits.sum() / np.maximum(visits, 1)
    # A uniform draw from this table goes by visits to the power 3/4.
    bounds = np.cumsum(visits**0.75)
    size = _NOISE_PER_PERSON * len(vectors)
    noise = np.searchsorted(bounds, (np.arange(size) + rng.random()) * bounds[-1] / size)
    noise = np.minimum(noise, len(vectors) - 1).astype(np.uint32)
    rates = np.linspace(learning_rate, min(learning_rate, _LAST_RATE), epochs * len(walks))
    keep_chance = np.sqrt(rarity) + rarity
    for own in rates.astype(np.float32).reshape(epochs, -1):
        _epoch(walks, vectors, contexts, keep_chance, noise, own, window, negatives, rng)


@compiled()
def _visits(walks: Ints, size: int) -> Ints:
    """NumPy's `bincount` would copy the walks, at twice their size."""
    visits = np.zeros(size, np.int64)
    for person in walks.ravel():
        if person != NOBODY:
            visits[person] += 1
    return visits


@compiled(fastmath={"reassoc", "contract", "arcp"}, error_model="numpy")
def _epoch(
    walks: Ints,
    vectors: Floats,
    contexts: Floats,
    keep_chance: Floats,
    noise: np.ndarray,
    rates: Floats,
    window: int,
    negatives: int,
    rng: np.random.Generator,
) -> None:
    kept, targets = np.empty(walks.shape[1], np.uint32), np.empty(1 + negatives, np.uint32)
    errors, width = np.empty(1 + negatives, np.float32), vectors.shape[1]
    change, one = np.empty(width, np.float32), np.float32(1)
    counter, half = np.uint64(rng.integers(0, 2**62)), np.uint64(32)
    for row, walk in enumerate(walks):
        count = 0
        for person in walk:
            if person != NOBODY and rng.random() < keep_chance[person]:
                kept[count] = person
                count += 1
        for centre in range(count):
            reach = 1 + int(rng.random() * window)  # so that nearer people count for more
            for other in range(max(0, centre - reach), min(count, centre + reach + 1)):
                if other == centre:
                    continue
                person, targets[0], used = kept[other], kept[centre], 1
                for _ in range(negatives):
                    counter += np.uint64(1)
                    drawn = ((scramble(counter) >> half) * np.uint64(len(noise))) >> half
                    targets[used] = noise[drawn]
                    used += targets[used] != targets[0]
                # All products come first, so that the processor can overlap them.
                for n in range(used):
                    target, product = targets[n], np.float32(0)
                    for i in range(width):
                        product += vectors[person, i] * contexts[target, i]
                    errors[n] = product
                for n in range(used):
                    errors[n] = rates[row] * (np.float32(n == 0) - one / (one + np.exp(-errors[n])))
                change[:] = 0
                for n in range(used):
                    target, error = targets[n], errors[n]
                    for i in range(width):
                        context = contexts[target, i]
                        change[i] += error * context
                        contexts[target, i] = context + error * vectors[person, i]
                for i in range(width):
                    vectors[person, i] += change[i]

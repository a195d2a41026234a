import pytest

from context import Context

DEGREE = 1 << 10


def primes_below(bits):
    candidates = range((1 << bits) + 1 - 2 * DEGREE, 0, -2 * DEGREE)
    return (q for q in candidates if all(pow(base, q - 1, q) == 1 for base in (2, 3, 5, 7)))


def root(q):
    candidates = (pow(g, (q - 1) // (2 * DEGREE), q) for g in range(2, 99))
    some = next(r for r in candidates if pow(r, DEGREE, q) == q - 1)
    return min(pow(some, k, q) for k in range(1, 2 * DEGREE, 2))


@pytest.fixture(scope="session")
def primes():
    """A chain of unlike primes, and its special primes. The TypeScript tests use the real ones."""
    special = primes_below(58)
    return [next(primes_below(bits)) for bits in (60, 41, 45, 39)], [next(special), next(special)]


@pytest.fixture(scope="session")
def context(primes):
    chain, special = primes
    return Context(DEGREE, [(q, root(q)) for q in chain], special, 2)

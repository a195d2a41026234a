import struct

import numpy as np
import openfhe as fhe
import pytest

from serialisation import find_limbs


def scan(blob, degree, primes):
    """Finds limbs by their look alone: the degree, that many words, then a known prime."""
    starts = (
        at + 8
        for at in range(len(blob) - 8 * degree - 15)
        if blob.startswith(struct.pack("<Q", degree), at)
    )
    limbs = ((at, struct.unpack_from("<Q", blob, at + 8 * degree)[0]) for at in starts)
    return [(at, prime) for at, prime in limbs if prime in primes]


def test_the_layout_is_where_a_scan_finds_the_limbs(context, primes):
    cc, dummy = context.cc, context.dummy
    fresh = cc.Encrypt(dummy, context.encode(bytes(16), 4))
    galois = cc.EvalAutomorphismKeyGen(dummy, [5])
    # Operations differ in which parameters their results share, and so in the bytes between limbs.
    things = [
        (fresh, 1, 8),
        (cc.Rescale(fresh), 1, 6),
        (cc.EvalAutomorphism(cc.Compress(fresh, 1, 1), 5, galois), 1, 2),
        (cc.KeySwitchGen(dummy, dummy), 2, 24),
        (galois, 2, 24),
    ]
    for thing, lists, count in things:
        blob = fhe.Serialize(thing, fhe.BINARY)
        limbs = find_limbs(blob, context.tag, context.degree, lists)
        assert len(limbs) == count
        assert limbs == scan(blob, context.degree, primes[0] + primes[1])


def test_residues_go_in_and_come_out_unchanged(context, primes):
    rng = np.random.default_rng(1)
    residues = b"".join(
        rng.integers(0, q, context.degree, np.uint64).tobytes() for q in primes[0][:3] * 2
    )
    assert context.residues(context.ciphertext(residues, 3)) == residues
    with pytest.raises(ValueError, match="expected 4 limbs"):
        context.ciphertext(residues, 2)


def test_another_layout_is_noticed(context):
    with pytest.raises(ValueError, match="not laid out"):
        find_limbs(context.key_template, context.tag, 2 * context.degree, 2)

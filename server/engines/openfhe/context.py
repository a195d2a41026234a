"""An OpenFHE context on Veilcast's own primes, and the way for limbs into and out of it."""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import openfhe as fhe

from serialisation import WORD, find_limbs

# OpenFHE multiplies a plaintext's slots by a power of two, which `encode` divides out.
SCALE_BITS = 40

Ciphertext = Any
Plaintext = Any
Key = Any


class Context:
    def __init__(
        self, degree: int, chain: Sequence[tuple[int, int]], special: Sequence[int], digits: int
    ) -> None:
        """`chain` holds each prime with its root of unity."""
        self.degree = degree
        self.depth = len(chain)
        self.cc = context_on(degree, chain, special[0].bit_length(), digits)
        # It only gives the templates their shape, and decrypts nothing.
        self.dummy = self.cc.KeyGen().secretKey
        self.tag: str = self.dummy.GetKeyTag()
        self.templates: dict[int, tuple[Ciphertext, bytes]] = {}
        self.key_template: bytes = fhe.Serialize(
            self.cc.KeySwitchGen(self.dummy, self.dummy), fhe.BINARY
        )
        primes = [prime for _, prime in find_limbs(self.key_template, self.tag, degree, 2)]
        if primes != [*(prime for prime, _ in chain), *special] * 2 * digits:
            raise ValueError("OpenFHE chose other special primes than the preset's")

    def encode(self, slots: bytes, limbs: int) -> Plaintext:
        """The plaintext whose slots repeat these complex numbers."""
        period = np.frombuffer(slots, np.complex128) / 2**SCALE_BITS
        values = np.tile(period, self.degree // 2 // len(period))
        return self.cc.MakeCKKSPackedPlaintext(values, 1, self.depth - limbs)

    def ciphertext(self, residues: bytes, limbs: int) -> Ciphertext:
        """From c0's limbs and then c1's."""
        if limbs not in self.templates:
            blank = self.cc.Encrypt(self.dummy, self.encode(bytes(16), limbs))
            self.templates[limbs] = blank.CloneEmpty(), fhe.Serialize(blank, fhe.BINARY)
        empty, template = self.templates[limbs]
        loaded = fhe.DeserializeCiphertextString(self.fill(template, 1, residues), fhe.BINARY)
        # The wheel takes fifty times as long to copy a ciphertext that descends from a loaded
        # one, and most operations copy. Its polynomials alone carry no such cost.
        ciphertext = empty.CloneEmpty()
        ciphertext.SetElements(loaded.GetElements())
        return ciphertext

    def residues(self, ciphertext: Ciphertext) -> bytes:
        blob = fhe.Serialize(ciphertext, fhe.BINARY)
        size = WORD * self.degree
        return b"".join(
            blob[at : at + size] for at, _ in find_limbs(blob, self.tag, self.degree, 1)
        )

    def key(self, residues: bytes, element: int) -> Key:
        """From every `a` and then every `b`. A Galois key comes in a map, under its element."""
        if element == 1:
            return fhe.DeserializeEvalKeyString(
                self.fill(self.key_template, 2, residues), fhe.BINARY
            )
        template = fhe.Serialize(self.cc.EvalAutomorphismKeyGen(self.dummy, [element]), fhe.BINARY)
        self.cc.ClearEvalAutomorphismKeys()
        return fhe.DeserializeEvalKeyMapString(self.fill(template, 2, residues), fhe.BINARY)

    def fill(self, template: bytes, lists: int, residues: bytes) -> bytes:
        limbs, size = find_limbs(template, self.tag, self.degree, lists), WORD * self.degree
        if len(residues) != size * len(limbs):
            raise ValueError(f"expected {len(limbs)} limbs")
        blob, source = bytearray(template), memoryview(residues)
        for index, (at, _) in enumerate(limbs):
            blob[at : at + size] = source[index * size : (index + 1) * size]
        return bytes(blob)


def context_on(
    degree: int, chain: Sequence[tuple[int, int]], special_bits: int, digits: int
) -> Any:
    """OpenFHE generates only chains of like primes, but loads any: so one is saved and edited."""
    parameters = fhe.CCParamsCKKSRNS()
    # The core checks the real chain. This one is never used.
    parameters.SetSecurityLevel(fhe.HEStd_NotSet)
    parameters.SetRingDim(degree)
    parameters.SetScalingTechnique(fhe.FIXEDMANUAL)
    parameters.SetCKKSDataType(fhe.COMPLEX)
    parameters.SetScalingModSize(SCALE_BITS)
    parameters.SetMultiplicativeDepth(len(chain) - 1)
    parameters.SetNumLargeDigits(digits)
    saved = json.loads(fhe.Serialize(fhe.GenCryptoContext(parameters), fhe.JSON))
    fhe.ReleaseAllContexts()

    def pointee(pointer: Any) -> Any:
        return pointer["ptr_wrapper"]["data"]

    rns = pointee(pointee(saved["value0"])["cc"])["value0"]
    rns["ab"] = special_bits
    ring = pointee(rns["value0"]["value0"]["elp"])
    modulus = math.prod(prime for prime, _ in chain)
    words = [modulus >> shift & (2**64 - 1) for shift in range(0, modulus.bit_length(), 64)]
    ring["value0"]["cm"].update(v=words, m=modulus.bit_length())
    for limb, (prime, root) in zip(ring["p"], chain, strict=True):
        pointee(limb)["value0"]["cm"]["v"] = prime
        pointee(limb)["value0"]["ru"]["v"] = root

    fhe.EnablePrecomputeCRTTablesAfterDeserializaton()
    cc = fhe.DeserializeCryptoContextString(json.dumps(saved), fhe.JSON)
    # Every ciphertext carries its context, whose tables would be built again on each load.
    fhe.DisablePrecomputeCRTTablesAfterDeserializaton()
    for feature in (fhe.PKE, fhe.KEYSWITCH, fhe.LEVELEDSHE):
        cc.Enable(feature)
    return cc

"""Where the residues lie in OpenFHE's binary form, which is the only way into its polynomials."""

import struct

WORD = 8
POINTER = 8
# Set in a pointer's number the first time that it appears, when its object follows.
FIRST_SIGHT = 1 << 31
# A limb's parameters: the order and the degree, then four words.
LIMB_PARAMETERS = 8 + 4 * WORD


class Cursor:
    def __init__(self, blob: bytes, at: int) -> None:
        self.blob = blob
        self.at = at

    def skip(self, size: int) -> None:
        self.at += size

    def word(self) -> int:
        self.skip(WORD)
        return int(struct.unpack_from("<Q", self.blob, self.at - WORD)[0])

    def points_to_new_object(self) -> bool:
        self.skip(POINTER)
        return bool(struct.unpack_from("<I", self.blob, self.at - 4)[0] & FIRST_SIGHT)


def find_limbs(blob: bytes, key_tag: str, degree: int, lists: int) -> list[tuple[int, int]]:
    """The offset and the prime of every limb.

    After the context and the key tag come lists of polynomials: one in a ciphertext, and two in a
    key, which are its `a` and its `b`.
    """
    cursor = Cursor(blob, blob.index(key_tag.encode()) + len(key_tag))
    limbs: list[tuple[int, int]] = []
    for _ in range(lists):
        for _ in range(cursor.word()):
            # Each class has a version number, written once.
            cursor.skip(0 if limbs else 4)
            for _ in range(cursor.word()):
                cursor.skip(5 if limbs else 13)
                if cursor.word() != degree:
                    raise ValueError("OpenFHE's binary form is not laid out as expected")
                offset = cursor.at
                cursor.skip(WORD * degree)
                limbs.append((offset, cursor.word()))
                skip_limb_parameters(cursor)
            skip_polynomial_parameters(cursor)
    return limbs


def skip_limb_parameters(cursor: Cursor) -> None:
    cursor.skip(4)  # the format
    if cursor.points_to_new_object():
        cursor.skip(LIMB_PARAMETERS)


def skip_polynomial_parameters(cursor: Cursor) -> None:
    cursor.skip(4)  # the format
    if not cursor.points_to_new_object():
        return
    cursor.skip(8)  # the order and the degree
    for _ in range(4):  # big integers: their words, then their bit length
        cursor.skip(WORD * cursor.word() + 4)
    for _ in range(cursor.word()):
        if cursor.points_to_new_object():
            cursor.skip(LIMB_PARAMETERS)

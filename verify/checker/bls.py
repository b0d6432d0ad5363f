"""BLS12-381 signatures as drand's quicknet makes them: the key in G2, the signature in G1."""

from py_arkworks_bls12381 import GT, G1Point, G2Point

SCHEME = "bls-unchained-g1-rfc9380"  # drand's name for it
_TAG = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"


def is_signature(key: bytes, message: bytes, signature: bytes) -> bool:
    """A message has one valid signature, to the byte. A second would give a choice of seeds."""
    try:  # these refuse a point that is off the curve, or outside its subgroup
        signer = G2Point.from_compressed_bytes(key)
        signed = G1Point.from_compressed_bytes(signature)
    except ValueError:
        return False
    if signer == G2Point.identity() or signed == G1Point.identity():  # they fit every message
        return False
    if (signer.to_compressed_bytes(), signed.to_compressed_bytes()) != (key, signature):
        return False
    return GT.pairing_check([signed, -G1Point.hash_to_curve(message, _TAG)], [G2Point(), signer])

"""Secret keys that have a password."""
import hashlib
import struct

PASSWORD = "päss word"


def encrypt(record: bytes, password: str) -> bytes:
    """As `minisign -G` does, but with a scrypt that takes milliseconds and not a gigabyte."""
    salt, pair = bytes(range(32)), record[54:126]
    pair += hashlib.blake2b(b"Ed" + pair, digest_size=32).digest()
    stream = hashlib.scrypt(password.encode(), salt=salt, n=1024, r=8, p=2, dklen=len(pair))
    return (b"EdScB2" + salt + struct.pack("<QQ", 65536, 1 << 20)
            + bytes(a ^ b for a, b in zip(pair, stream)))

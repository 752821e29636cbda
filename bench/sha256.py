"""Prints a SHA-256 for each file named, by OpenSSL on every core: the floor under `snapshot`.

With --no-read it hashes as many zeros instead, which leaves only the cost of hashing.
"""
import hashlib
import os
import sys
import threading

BLOCK_BYTES = 256 << 10


def hash_files(paths: list[str], read: bool) -> None:
    block = memoryview(bytearray(BLOCK_BYTES))
    for path in paths:
        digest = hashlib.sha256()
        with open(path, "rb", buffering=0) as file:
            for left in range(os.path.getsize(path), 0, -BLOCK_BYTES):
                size = file.readinto(block) if read else min(left, BLOCK_BYTES)
                digest.update(block[:size])
        os.write(sys.stdout.fileno(), f"{digest.hexdigest()}\n".encode())


def main() -> None:
    """Threads are enough, since hashlib lets go of the interpreter's lock while it hashes."""
    read = sys.argv[1] != "--no-read"
    paths = sys.argv[1 if read else 2:]
    cores = len(os.sched_getaffinity(0))
    for core in range(cores):
        threading.Thread(target=hash_files, args=(paths[core::cores], read)).start()


if __name__ == "__main__":
    main()

"""Prints a SHA-256 for each file named, by libgcrypt on every core: the floor under `snapshot`.

With --no-read it hashes as many zeros instead, which leaves only the cost of hashing.
"""
import ctypes
import os
import sys
import threading

GCRY_MD_SHA256 = 8
DIGEST_BYTES = 32
BLOCK_BYTES = 256 << 10


def hash_files(gcrypt: ctypes.CDLL, paths: list[str], read: bool) -> None:
    block = ctypes.create_string_buffer(BLOCK_BYTES)
    for path in paths:
        handle = ctypes.c_void_p()
        if gcrypt.gcry_md_open(ctypes.byref(handle), GCRY_MD_SHA256, 0):
            raise OSError("libgcrypt has no SHA-256")
        with open(path, "rb", buffering=0) as file:
            for left in range(os.path.getsize(path), 0, -BLOCK_BYTES):
                size = file.readinto(block) if read else min(left, BLOCK_BYTES)
                gcrypt.gcry_md_write(handle, block, ctypes.c_size_t(size))
        digest = ctypes.string_at(gcrypt.gcry_md_read(handle, 0), DIGEST_BYTES)
        os.write(sys.stdout.fileno(), f"{digest.hex()}\n".encode())
        gcrypt.gcry_md_close(handle)


def main() -> None:
    """Threads are enough, since ctypes lets go of the interpreter's lock during a call."""
    read = sys.argv[1] != "--no-read"
    paths = sys.argv[1 if read else 2:]
    gcrypt = ctypes.CDLL("libgcrypt.so.20")
    gcrypt.gcry_md_read.restype = ctypes.c_void_p
    gcrypt.gcry_check_version(None)
    cores = len(os.sched_getaffinity(0))
    for core in range(cores):
        threading.Thread(target=hash_files, args=(gcrypt, paths[core::cores], read)).start()


if __name__ == "__main__":
    main()

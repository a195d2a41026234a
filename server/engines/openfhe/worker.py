"""Answers the calls of `server/engines/worker.ts`. Any error ends the process."""

import ctypes
import os
import signal
import struct
import sys
import time
from typing import Any

import msgpack

from context import Context
from interpreter import Job, Operation, Program

PR_SET_PDEATHSIG = 1


class Worker:
    def __init__(self) -> None:
        self.context: Context
        # Programs, key sets and jobs, by the numbers that the server gave them.
        self.held: dict[int, Any] = {}

    def start(self, degree: int, chain: list[list[str]], special: list[str], digits: int) -> None:
        primes = [(int(prime), int(root)) for prime, root in chain]
        self.context = Context(degree, primes, [int(prime) for prime in special], digits)

    def program(self, id: int, operations: list[Operation]) -> None:
        self.held[id] = Program(self.context, operations)

    def key(self, id: int, element: int, limbs: bytes) -> None:
        self.held.setdefault(id, []).append((element, self.context.key(limbs, element)))

    def free(self, id: int) -> None:
        self.held.pop(id, None)

    def run(self, job: int, begin: dict[str, Any] | None, ms: float) -> dict[str, Any]:
        """Continues a job for about `ms` milliseconds."""
        start = time.perf_counter()
        if begin is not None:
            program, keys = self.held[begin["program"]], self.held[begin["keys"]]
            self.held[job] = Job(begin["inputs"]), program, keys
        running, code, keys = self.held[job]
        while True:
            running.step(self.context, code, keys)
            elapsed = 1000 * (time.perf_counter() - start)
            done = running.position == len(code.operations)
            if done or elapsed >= ms:
                return {
                    "done": running.position / len(code.operations),
                    "ms": elapsed,
                    "outputs": running.outputs if done else None,
                }


def main() -> None:
    # Ctrl-C reaches the whole process group; the server decides when its workers stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Inside a call to OpenFHE, it would not see its input close.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    worker, calls = Worker(), sys.stdin.buffer
    with os.fdopen(os.dup(1), "wb") as answers:
        # Whatever OpenFHE prints must not fall among the answers.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        while len(header := calls.read(4)) == 4:
            number, call = msgpack.unpackb(calls.read(struct.unpack("<I", header)[0]))
            [(method, params)] = call.items()
            body = msgpack.packb([number, getattr(worker, method)(**params)])
            answers.write(struct.pack("<I", len(body)))
            answers.write(body)
            answers.flush()


if __name__ == "__main__":
    main()

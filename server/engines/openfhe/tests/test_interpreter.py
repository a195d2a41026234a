import numpy as np
import pytest

from interpreter import Job, Program

SCALE = 2.0**40
RNG = np.random.default_rng(2)
X, Y = (RNG.uniform(-1, 1, 1024).view(np.complex128) for _ in range(2))


def run(context, *steps):
    """Runs steps on X in register 0 and Y in 1, under OpenFHE's own keys, and decrypts the last."""
    cc, secret = context.cc, context.dummy
    cc.EvalMultKeyGen(secret)
    galois = [(k, cc.EvalAutomorphismKeyGen(secret, [k])) for k in (25, 2 * context.degree - 1)]
    cc.ClearEvalAutomorphismKeys()
    keys = [(1, cc.GetEvalMultKeyVector(context.tag)[0]), *galois]
    inputs = [
        context.residues(cc.Encrypt(secret, context.encode((v * SCALE).tobytes(), 4)))
        for v in (X, Y)
    ]
    loads = [{"op": "load", "input": at} for at in (0, 1)]
    operations = [{"limbs": 4, "args": [], "frees": [], **step} for step in [*loads, *steps]]
    limbs = operations[-1]["limbs"]
    operations.append({"op": "export", "limbs": limbs, "args": [len(operations) - 1], "frees": [0]})
    job, program = Job([*inputs, (Y * SCALE).tobytes()]), Program(context, operations)
    for _ in operations:
        job.step(context, program, keys)
    assert 0 not in job.registers
    return np.array(
        cc.Decrypt(secret, context.ciphertext(job.outputs[0], limbs)).GetCKKSPackedValue()
    )


def constant(*values):
    return {"op": "constant", "values": np.array(values, np.complex128).tobytes()}


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        ([{"op": "add", "args": [0, 1]}], X + Y),
        ([{"op": "subtract", "args": [0, 1]}], X - Y),
        ([{"op": "encode", "input": 2}, {"op": "addPlain", "args": [0, 2]}], X + Y),
        ([constant(SCALE, 0), {"op": "addPlain", "args": [0, 2]}], X + np.tile([1, 0], 256)),
        ([constant(3), constant(1j), {"op": "dot", "args": [0, 2, 1, 3]}], 3 * X + 1j * Y),
        ([{"op": "switch", "key": 1, "args": [0]}], np.roll(X, -2)),
        ([{"op": "switch", "key": 2, "args": [0]}], X.conj()),
        ([{"op": "drop", "args": [1], "limbs": 2}], Y),
        (
            [
                {"op": "multiply", "key": 0, "args": [0, 1]},
                {"op": "rescale", "args": [2], "limbs": 3},
            ],
            2 * X * Y,
        ),
    ],
)
def test_each_operation_matches_numpy(context, steps, wanted):
    assert np.abs(run(context, *steps) - wanted).max() < 1e-5


def test_an_unknown_operation_is_named(context):
    with pytest.raises(ValueError, match="unknown operation divide"):
        run(context, {"op": "divide"})

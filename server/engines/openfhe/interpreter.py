"""Runs the operations of `server/planner/program.ts` on OpenFHE."""

from dataclasses import dataclass, field
from typing import Any

from context import Context, Key
from serialisation import WORD

Operation = dict[str, Any]
# Each key with its Galois element, which is 1 if it permutes nothing.
Keys = list[tuple[int, Key]]


class Program:
    def __init__(self, context: Context, operations: list[Operation]) -> None:
        self.operations = operations
        self.constants = {
            register: context.encode(operation.pop("values"), operation["limbs"])
            for register, operation in enumerate(operations)
            if operation["op"] == "constant"
        }


@dataclass
class Job:
    """A program part of the way through."""

    inputs: list[bytes]
    position: int = 0
    registers: dict[int, Any] = field(default_factory=dict)
    outputs: list[bytes] = field(default_factory=list)

    def step(self, context: Context, program: Program, keys: Keys) -> None:
        operation = program.operations[self.position]
        args = [self.registers[register] for register in operation["args"]]
        match operation["op"]:
            case "constant":
                self.registers[self.position] = program.constants[self.position]
            case "encode":
                self.registers[self.position] = context.encode(
                    self.inputs[operation["input"]], operation["limbs"]
                )
            case "store" | "export":
                self.outputs.append(context.residues(args[0]))
            case _:
                result = self.compute(context, operation, args, keys)
                # The planner tracks scales, so OpenFHE's own count must never prompt it to act.
                result.SetNoiseScaleDeg(1)
                self.registers[self.position] = result
        for register in operation["frees"]:
            del self.registers[register]
        self.position += 1

    def compute(self, context: Context, operation: Operation, args: list[Any], keys: Keys) -> Any:
        cc, limbs = context.cc, operation["limbs"]
        match operation["op"]:
            case "raise":
                residues = self.inputs[operation["input"]]
                size = 2 * limbs * context.degree * WORD
                return context.ciphertext(residues.rjust(size, b"\0"), limbs)
            case "load":
                return context.ciphertext(self.inputs[operation["input"]], limbs)
            case "dot":
                total = cc.EvalMult(args[0], args[1])
                for ciphertext, plaintext in zip(args[2::2], args[3::2], strict=True):
                    cc.EvalAddInPlace(total, cc.EvalMult(ciphertext, plaintext))
                return total
            case "add" | "addPlain":
                return cc.EvalAdd(*args)
            case "subtract":
                return cc.EvalSub(*args)
            case "multiply":
                product = cc.EvalMultNoRelin(*args)
                cc.KeySwitchInPlace(product, keys[operation["key"]][1])
                return product
            case "switch":
                element, key = keys[operation["key"]]
                return (
                    cc.KeySwitch(args[0], key)
                    if element == 1
                    else cc.EvalAutomorphism(args[0], element, key)
                )
            case "rescale":
                return cc.Rescale(args[0])
            case "drop":
                return cc.Compress(args[0], limbs, 1)
            case unknown:
                raise ValueError(f"unknown operation {unknown}")

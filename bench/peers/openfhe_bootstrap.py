"""Times OpenFHE's own EvalBootstrap at 128-bit security, and prints the result as JSON."""

import json
import resource
import statistics
import time

import numpy as np
import openfhe as fhe

# Its bootstrap does not fit a secure ring of 2^15.
DEGREE = 1 << 16
BUDGET = [3, 3]
FREE_LEVELS = 3
RUNS = 3


def main() -> None:
    # The fastest of the settings tried. Wider primes are more exact, and a fifth slower.
    secrets = fhe.SPARSE_ENCAPSULATED
    depth = FREE_LEVELS + fhe.CryptoContext.GetBootstrapDepth(BUDGET, secrets)
    parameters = fhe.CCParamsCKKSRNS()
    parameters.SetSecurityLevel(fhe.HEStd_128_classic)
    parameters.SetRingDim(DEGREE)
    parameters.SetSecretKeyDist(secrets)
    parameters.SetScalingTechnique(fhe.FLEXIBLEAUTO)
    parameters.SetCKKSDataType(fhe.COMPLEX)
    parameters.SetScalingModSize(50)
    parameters.SetFirstModSize(55)
    parameters.SetMultiplicativeDepth(depth)
    cc = fhe.GenCryptoContext(parameters)
    for feature in (fhe.PKE, fhe.KEYSWITCH, fhe.LEVELEDSHE, fhe.ADVANCEDSHE, fhe.FHE):
        cc.Enable(feature)
    slots = DEGREE // 2
    cc.EvalBootstrapSetup(BUDGET, [0, 0], slots)
    key = cc.KeyGen().secretKey
    cc.EvalMultKeyGen(key)
    cc.EvalBootstrapKeyGen(key, slots)

    values = np.random.default_rng(1).uniform(-1, 1, DEGREE).view(np.complex128)
    spent = cc.Encrypt(key, cc.MakeCKKSPackedPlaintext(values, 1, depth - 1))
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        fresh = cc.EvalBootstrap(spent)
        times.append(1000 * (time.perf_counter() - start))
    error = np.abs(np.array(cc.Decrypt(key, fresh).GetCKKSPackedValue()) - values).max()
    result = {
        "values": DEGREE,
        "ms": statistics.median(times),
        "freeLevels": depth - fresh.GetLevel() - (fresh.GetNoiseScaleDeg() - 1),
        "bits": float(-np.log2(error)),
        "peakBytes": 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()

"""The exact sign-flip test on 20 pairs beside SciPy's, in CPU time. Takes about half a minute."""

from functools import partial
from time import process_time
from timeit import timeit

import numpy as np
from scipy.stats import permutation_test

from verify.stats import sign_flip


def main() -> None:
    floats = np.random.default_rng(0).normal(0.1, 0.3, 20)
    for name, values in ("3 decimals", floats.round(3)), ("full precision", floats):
        ours = timeit(partial(sign_flip, values), timer=process_time, number=100) / 100
        start = process_time()
        reference = permutation_test(
            (values,), np.mean, permutation_type="samples", n_resamples=np.inf,
            alternative="greater", batch=2**16,
        )  # fmt: skip
        theirs = process_time() - start
        print(
            f"{name}: verify {ours * 1000:.2f} ms (p = {float(sign_flip(values).p):.8f}), "
            f"SciPy {theirs:.1f} s (p = {reference.pvalue:.8f}), {theirs / ours:,.0f} times faster"
        )


if __name__ == "__main__":
    main()

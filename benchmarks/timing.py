"""What the timed benchmarks share."""

import time

# The threads of BLAS spin for a while after their work, and would slow the next turn.
PAUSE = 0.2


def seconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started

from statistics import median
from time import perf_counter


def measure_seconds(function, repeat_count=7, prepare=lambda: ()):
    """Return the median seconds of `repeat_count` calls of `function(*prepare())`, after one warm-up call."""
    times = []
    for _ in range(repeat_count + 1):
        arguments = prepare()
        started = perf_counter()
        function(*arguments)
        times.append(perf_counter() - started)
    return median(times[1:])


def format_ms(seconds):
    return f"{seconds * 1000:,.{0 if seconds > 0.02 else 1 if seconds > 0.002 else 2}f} ms"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()

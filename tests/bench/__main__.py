"""The benchmark: `uv run --group bench python -m tests.bench [SECTION]...`. It prints Markdown."""

import platform
from argparse import ArgumentParser
from importlib import import_module

# Imported on demand, so that one section's libraries do not count towards another's memory use.
SECTIONS = {
    "engine": ("engine", "benchmark_engine"),
    "rival": ("osrlib_comparison", "compare_with_osrlib"),
    "simulation": ("simulation", "benchmark_simulation"),
    "ground": ("battlefield", "benchmark_battlefield"),
    "readers": ("engine", "benchmark_parsers"),
    "commands": ("commands", "benchmark_commands"),
    "orders": ("orders", "benchmark_orders"),
    "picture": ("battlefield_image", "benchmark_image"),
    "terminal": ("cli", "benchmark_cli"),
    "load": ("load", "benchmark_load"),
    "stalls": ("event_loop_latency", "benchmark_latency"),
    "cores": ("parallel_forecast", "benchmark_parallel_forecast"),
    "soak": ("load", "run_crash_soak"),
    "commander": ("commander", "benchmark_commander"),
    "methods": ("engine", "compare_methods"),
    "tactics": ("battlefield", "compare_tactics"),
}

if __name__ == "__main__":
    parser = ArgumentParser(prog="python -m tests.bench", description="Run benchmarks and print Markdown.")
    parser.add_argument("sections", nargs="*", choices=SECTIONS, help="the sections to run (default: all)")
    section_names = parser.parse_args().sections or SECTIONS
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    for name in section_names:
        print(f"\n## {name}\n", flush=True)
        module, function = SECTIONS[name]
        getattr(import_module(f"tests.bench.{module}"), function)()

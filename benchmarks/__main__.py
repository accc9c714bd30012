"""Every figure of docs/performance.md. Name some parts, or none for all that need no GPU."""

from argparse import ArgumentParser
from pkgutil import resolve_name

from benchmarks.inputs import SIZES
from benchmarks.timing import machine

_PARTS = {
    **{size: ("against_peers:compare_learned", size, "cpu") for size in (*SIZES, "study")},
    "libraries": ("against_peers:compare_libraries",),
    "others": ("against_peers:compare_others",),
    **{
        name: (f"{name}:main",)
        for name in ("floors", "features", "large", "loading", "real_networks", "sweeps", "ratings")
    },
}
_ON_A_GPU = {
    "gpu_peers": ("gpu:compare_with_peers",),
    "gpu_studies": ("gpu:compare_devices",),
    "gpu_large": ("gpu:large",),
}


def main() -> None:
    parser, parts = ArgumentParser(prog="benchmarks", description=__doc__), _PARTS | _ON_A_GPU
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    chosen = parser.parse_args().parts or list(_PARTS)
    if unknown := set(chosen) - set(parts):
        parser.error(f"no part {', '.join(unknown)}; there are {', '.join(parts)}")
    print(machine())
    for part in chosen:
        print(f"\n## {part}\n", flush=True)
        function, *arguments = parts[part]
        resolve_name(f"benchmarks.{function}")(*arguments)


if __name__ == "__main__":
    main()

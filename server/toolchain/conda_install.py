"""Installs conda-forge packages. Usage: conda_install.py PREFIX DOWNLOADS SPEC..."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def create_environment(prefix: Path, downloads: Path, specs: list[str]) -> None:
    records = await solve(
        ["conda-forge"],
        specs,
        gateway=Gateway(cache_dir=downloads / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=downloads, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create_environment(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    # Rattler's threads can abort an interpreter that is shutting down, after a good install.
    os._exit(0)

"""What the benchmarks share: timing, peers in environments of their own, and tables.

A peer is a script in `peers/` that declares its dependencies inline (PEP 723), takes one JSON
argument, and prints one line of JSON last. uv builds its environment on first use.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

PEERS = Path(__file__).parent / "peers"


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder with tables/, bench/ and contexts/")
    return parser.parse_args().data.resolve()


def best_time(job: Callable[[], Any], repeats: int = 5, budget: float = 10.0) -> tuple[float, Any]:
    """The least seconds of some runs, and the result. A job longer than `budget` runs once."""
    times: list[float] = []
    while len(times) <= repeats and sum(times) < budget:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def run_peer(script: str, timeout: float = 600, **arguments: Any) -> Any:
    """What a peer's script prints, or None if it takes too long. It may import `best_time`."""
    uv = [sys.executable, "-m", "uv"]
    path = str(PEERS / script)
    subprocess.run([*uv, "sync", "--quiet", "--script", path], check=True)
    find = [*uv, "python", "find", "--script", path]
    python = subprocess.check_output(find, text=True).strip()
    command = [python, "-m", f"peers.{Path(script).stem}", json.dumps(arguments, default=str)]
    try:
        output = subprocess.check_output(command, cwd=PEERS.parent, text=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return None
    return json.loads(output.splitlines()[-1])


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, row by row as the rows are measured."""
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()

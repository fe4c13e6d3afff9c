"""Timing a job in its own process, so that it can be stopped and its peak memory read."""

import math
import multiprocessing
import re
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

TIMEOUT_SECONDS = 40
TIMED_OUT = f"over {TIMEOUT_SECONDS} s"


class PeerNotInstalled(Exception):
    """A peer is not installed."""


class Result(NamedTuple):
    seconds: float
    answer: object
    megabytes: float


def measure_job(prepare, *args):
    """Time the job that `prepare(*args)` returns. Returns a `Result`, or the reason for none."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    directory = tempfile.TemporaryDirectory()  # the job cannot clean up after it is killed
    process = context.Process(target=_run_job, args=(sender, directory.name, prepare, args))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(TIMEOUT_SECONDS) else TIMED_OUT
    except EOFError:
        return "failed"
    finally:
        process.kill()
        process.join()
        directory.cleanup()


def _run_job(sender, temporary_directory, prepare, args):
    tempfile.tempdir = temporary_directory
    try:
        job = prepare(*args)
    except (ImportError, PeerNotInstalled):
        sender.send("missing")
        return
    times = []
    while len(times) < 5 and sum(times) < 6:  # the fastest run is reported
        start_time = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - start_time)
    peak = _read_peak_megabytes()
    sender.send(Result(min(times), answer() if callable(answer) else answer, peak))


def _read_peak_megabytes():
    """Of this process only: `getrusage` would include the parent's memory at the fork."""
    status = Path("/proc/self/status")
    match = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(match[1]) / 1000 if match else math.nan


def warm_up(job):
    """Run `job` once, which may compile kernels, and return it."""
    job()
    return job


def format_row(name, target_ratio, results):
    """Format `results`, by program. Exits if vsframe failed or any program's answer differs."""
    own_result = results["vsframe"]
    if not isinstance(own_result, Result) and own_result != TIMED_OUT:
        raise SystemExit(f"{name}: vsframe {own_result}")
    peer_results = {peer: result for peer, result in results.items() if peer != "vsframe"}
    finished = {peer: r for peer, r in peer_results.items() if isinstance(r, Result)}
    peers_text = ", ".join(
        f"{peer} {result.seconds:.3g} s" if peer in finished else f"{peer} {result}"
        for peer, result in peer_results.items()
    )
    if own_result == TIMED_OUT:
        return f"  {name:38} vsframe {TIMED_OUT}; {peers_text}"
    for peer, result in finished.items():
        check_answer(f"{name}, {peer}", own_result, result.answer)
    peer_seconds = min((result.seconds for result in finished.values()), default=None)
    ratio = (
        f"{peer_seconds / own_result.seconds:.1f}× (target {target_ratio}×)"
        if peer_seconds
        else "no ratio"
    )
    line = f"  {name:38} vsframe {own_result.seconds:.3g} s {own_result.megabytes:.0f} MB"
    return f"{line}; {peers_text}; {ratio}" if peer_results else line


def check_answer(source, result, expected):
    """Exit unless vsframe's `result` has the `expected` answer, to 6 digits if that is a float."""
    is_close = isinstance(expected, float) and math.isclose(expected, result.answer, rel_tol=1e-6)
    if result.answer != expected and not is_close:
        raise SystemExit(f"{source}: expected {expected}, but vsframe gave {result.answer}")

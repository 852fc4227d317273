"""Runs rows as jobs, the libraries in turn, round after round."""

import sys
import time
from collections import defaultdict
from pathlib import Path

from . import sandbox
from .build import build
from .libraries import Library
from .results import UNCLASSED, Results, Sample, Series, common_kind, series_on
from .rows import DYNAMIC, FAMILIES, STARTUP, TCP, Row

OUTCLASSED = 30


def split_into_jobs(rows: list[Row]) -> list[list[Row]]:
    jobs: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        jobs[row if FAMILIES[row.family].own_job else (row.program, row.ranks, row.threads)].append(row)
    return list(jobs.values())


def parse_samples(output: str, rows: list[Row]) -> list[list[Sample]]:
    """The samples of each row that the job began."""
    begun: list[list[Sample]] = []
    for words in map(str.split, output.splitlines()):
        if len(begun) < len(rows) and words[:2] == ["#", rows[len(begun)].case]:
            begun.append([])
        elif begun and len(words) == 5 and words[0] == rows[len(begun) - 1].case:
            begun[-1].append(Sample(*map(float, words[2:])))
    return begun


def failure_of(outcome: sandbox.Outcome) -> str:
    if "wrong data" in outcome.output:
        return "wrong data"
    return "timed out" if outcome.status is None else "failed"


class Runner:
    """Gathers one library's results."""

    def __init__(self, library: Library, rows: list[Row], cache: Path, timeout: float) -> None:
        self.library = library
        self.timeout = timeout
        self.executables = {program: build(library, program, cache) for program in {row.program for row in rows}}
        self.series = {row.name: Series(failure=None if self.executables[row.program] else "not built") for row in rows}

    def run(self, rows: list[Row]) -> None:
        """Takes a round of samples on rows that can share a job. A row that fails is not run again."""
        rows = [row for row in rows if not self.series[row.name].failure]
        if not rows:
            return
        outcome, begun = self.launch(rows)
        for row, samples in zip(rows, begun):
            self.series[row.name].samples += samples
        if outcome.status != 0 or len(begun) < len(rows):
            for row in [rows[len(begun) - 1]] if begun else rows:
                self.series[row.name].failure = failure_of(outcome)
                print(f"{self.library.name}: {row.name}: {failure_of(outcome)}", file=sys.stderr)
            print(outcome.output[-1000:], file=sys.stderr)
            self.run(rows[len(begun):])

    def launch(self, rows: list[Row]) -> tuple[sandbox.Outcome, list[list[Sample]]]:
        first = rows[0]
        command = [str(self.library.launcher), "-n", str(first.ranks), str(self.executables[first.program])]
        settings = self.library.settings(first.ranks, first.threads)
        if first.family == TCP:
            settings |= self.library.over_tcp
        if first.family == DYNAMIC:
            settings |= self.library.when_spawning
        if first.program == STARTUP:
            outcome = sandbox.run([*command, str(first.ranks)], settings, self.timeout)
            return outcome, [[Sample(outcome.nanoseconds)]]
        arguments = [str(word) for row in rows for word in (row.case, row.size, row.milliseconds)]
        outcome = sandbox.run(command + arguments, settings, self.timeout)
        return outcome, parse_samples(outcome.output, rows)


def outclassed(runner: Runner, row: Row, runners: list[Runner]) -> bool:
    """Whether a peer is already so far behind another that more samples would only cost time."""
    medians = {other: other.series[row.name].median(UNCLASSED) for other in runners if other.library.is_peer}
    own = medians.get(runner)
    return own is not None and own > OUTCLASSED * min(filter(None, medians.values()), default=own)


def top_up(runners: list[Runner], job: list[Row], results: Results) -> None:
    """Runs each library again on the rows where it lacks samples of the kind that will be compared."""
    for runner in runners:
        lacking = [row for row in job if runner.series[row.name].lacks(common_kind(series_on(row.name, results)))]
        if lacking:
            time.sleep(0.3)  # A host moves virtual cores mostly when they have been idle.
            runner.run(lacking)


def measure(runners: list[Runner], rows: list[Row], rounds: int | None, reused: Results) -> None:
    results = reused | {runner.library.name: runner.series for runner in runners}
    for name, family in FAMILIES.items():
        family_rounds = rounds or family.rounds
        for job in split_into_jobs([row for row in rows if row.family == name]):
            print(f"running {job[0].name}" + (f" and {len(job) - 1} more" if job[1:] else ""), file=sys.stderr)
            for _ in range(family_rounds):
                for runner in runners:
                    runner.run([row for row in job if not outclassed(runner, row, runners)])
            for _ in range(family_rounds + 1):
                top_up(runners, job, results)

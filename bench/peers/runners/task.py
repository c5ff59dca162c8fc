"""The Python side of `Task` and `Outcome` in ../peers.ts."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Task:
    learner: str
    rows: list
    labels: list[int]
    classes: int
    delay: int
    seed: int
    passes: int


def serve(prepare: Callable[[Task], Callable[[], list[int]]]) -> None:
    """`prepare` makes a new model and returns the pass to be timed."""
    task = Task(**json.load(sys.stdin))
    seconds = []
    for _ in range(task.passes):
        play = prepare(task)
        start = time.perf_counter()
        predicted = play()
        seconds.append(time.perf_counter() - start)
    json.dump({"predicted": predicted, "seconds": seconds}, sys.stdout)

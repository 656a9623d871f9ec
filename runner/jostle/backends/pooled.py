"""Several boards of a lab as one. Each takes the next point when it is free."""

import sys
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from jostle.backends import Backend, Outcome, Task
from jostle.sweep import Sweep
from jostle_analysis.errors import JostleError
from jostle_analysis.result import UNVERIFIED

BOARD_NAME = "board.txt"
"""Beside a point's log: which board ran it."""


class PooledBackend:
    name = "hardware"
    label = UNVERIFIED

    def __init__(self, boards: Mapping[str, Backend]) -> None:
        self._boards = boards

    def check(self, sweeps: Sequence[Sweep]) -> None:
        for board in self._boards.values():
            board.check(sweeps)

    def prepare(self) -> dict[str, str]:
        return next(iter(self._boards.values())).prepare()

    @contextmanager
    def connect(self, tasks: Sequence[Task]) -> Iterator[dict[str, str]]:
        with ExitStack() as stack:
            images, errors = {}, {}
            for name, board in self._boards.items():
                try:
                    images[name] = stack.enter_context(board.connect(tasks))
                except JostleError as error:
                    errors[name] = error
            if not images:
                raise next(iter(errors.values()))
            for name, reason in errors.items():
                _leave_out(name, str(reason))
            self._connected = list(images)
            first, *others = images
            if odd := next((name for name in others if images[name] != images[first]), None):
                raise JostleError(f"{first} and {odd} have different builds; flash them alike")
            self.label = self._boards[first].label
            if odd := next((n for n in others if self._boards[n].label != self.label), None):
                raise JostleError(
                    f"the numbers of {first} would be {self.label}, and those of {odd} "
                    f"{self._boards[odd].label}; take one of them out of the lab"
                )
            yield images[first]

    def run(self, tasks: Sequence[Task]) -> Generator[Outcome, None, None]:
        """A board that fails or loses a point is left out, and another takes that point. The last
        board has the rest as if it were alone."""
        waiting, sound = deque(tasks), list(self._connected)
        busy: dict[Future[Outcome], tuple[str, Task]] = {}
        pool = ThreadPoolExecutor(len(sound))
        try:
            while busy or (waiting and len(sound) > 1):
                idle = [name for name in sound if all(name != own for own, _ in busy.values())]
                for name in idle[: len(waiting)] if len(sound) > 1 else ():
                    task = waiting.popleft()
                    busy[pool.submit(self._run_one, name, task)] = name, task
                for future in wait(busy, return_when=FIRST_COMPLETED).done:
                    name, task = busy.pop(future)
                    if not (trouble := _trouble(future)):
                        yield future.result()
                        continue
                    waiting.appendleft(task)
                    if len(sound) > 1:
                        sound.remove(name)
                        _leave_out(name, trouble)
        finally:
            pool.shutdown(wait=False)
        for outcome in self._boards[sound[0]].run(list(waiting)):
            yield _signed(outcome, sound[0])

    def _run_one(self, name: str, task: Task) -> Outcome:
        (outcome,) = self._boards[name].run([task])
        return _signed(outcome, name)


def _leave_out(name: str, reason: str) -> None:
    print(f"{name} is left out: {reason}", file=sys.stderr)


def _trouble(attempt: Future[Outcome]) -> str | None:
    if error := attempt.exception():
        return str(error) or type(error).__name__
    return attempt.result().failure or attempt.result().lost


def _signed(outcome: Outcome, name: str) -> Outcome:
    return replace(outcome, attachments=outcome.attachments | {BOARD_NAME: f"{name}\n".encode()})

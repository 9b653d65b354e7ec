"""One search as the user watches it: live if it is long, played back if it is quick."""

import math
import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence

from hassescope.base.progress import Progress, StoppedError
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.discovery.solving import solve
from hassescope.large.discovering import on_all_rows, provenance_of_place
from hassescope.model.settings import Settings
from hassescope.reading import Source
from hassescope.search.results import Moment, Pace
from hassescope_explorer.session import warmup
from hassescope_explorer.session.jobs import Job

PLAYBACK_SECONDS = 3.5
_FEWEST_FRAMES = 14
_WATCHED_LIVE = 0.7
"""A fast search of more seconds has been seen at work: no playback holds up its rules."""
_HASTE = 4
"""A fast search whose θ never rose has little to show, and is played back so much quicker."""


class Run:
    """The search runs at full speed. What is shown follows its trace at a pace one can watch."""

    def __init__(
        self, problem: Problem, settings: Settings, source: Source, *, paused: bool = False
    ) -> None:
        self.problem = problem
        self.settings = settings
        self._source = source
        self.paused = paused
        self.round = 1
        self.trace: Sequence[Moment] = ()
        self._so_far: Callable[[], Discovery] | None = None
        self._shown_step: float = math.inf if paused else 0
        self._begun = self._ticked = time.monotonic()
        self._steps_asked = int(paused)
        self._stepping = self._stopping = False
        self._asked = threading.Condition()
        self.job: Job[Discovery] = Job(self._search)

    @property
    def shown(self) -> Sequence[Moment]:
        """The trace up to the moment that is on screen."""
        trace = self.trace
        return trace[: bisect_left(trace, self._shown_step, key=lambda moment: moment.step) + 1]

    @property
    def so_far(self) -> Discovery | None:
        """The rules that are known while more are sought, once the playback has caught up."""
        return self._so_far() if self._so_far and not self.behind else None

    @property
    def behind(self) -> bool:
        """Whether the search is ahead of what is shown."""
        return len(self.shown) < len(self.trace)

    @property
    def active(self) -> bool:
        """Whether there is more to see."""
        return self.job.running or self.behind

    @property
    def moving(self) -> bool:
        """Whether what is shown will change without another click."""
        if self.paused and not self._stopping:
            return self.job.running and (self._steps_asked > 0 or not self.trace)
        return self.active

    def tick(self) -> None:
        """Move the playback on by the time that has passed, but never by a leap."""
        before, self._ticked = self._ticked, time.monotonic()
        share = min((self._ticked - before) / PLAYBACK_SECONDS, 1 / _FEWEST_FRAMES)
        if self.behind and not self.paused:
            if not self.settings.textbook and self.trace[-1].theta == 1:
                share *= _HASTE
            self._shown_step += share * self.trace[-1].step

    def pause(self) -> None:
        self.paused = True

    def resume(self) -> None:
        with self._asked:
            if self.trace:
                self._shown_step = self.shown[-1].step
            self._ticked = time.monotonic()
            self.paused = False
            self._asked.notify()

    def step(self) -> None:
        """Pause on the next recorded moment, or else after one more step of the search."""
        with self._asked:
            self.paused = True
            if self.behind:
                self._shown_step = self.trace[len(self.shown)].step
            else:
                self._shown_step = math.inf
                self._steps_asked += 1
                self._asked.notify()

    def skip(self) -> None:
        """Leave out the playback."""
        self.resume()
        self._shown_step = math.inf

    def stop(self) -> None:
        """End the search, which keeps what it has found."""
        self._stopping = True
        self.skip()

    def _search(self, progress: Progress) -> Discovery:
        warmup.wait_for_search(progress)
        self._begun = time.monotonic()
        provenance = provenance_of_place(self._source)
        discovery = solve(
            self.problem, self.settings, progress, self._watch, self._note, provenance
        )
        self.trace = discovery.findings.trace

        def unless_stopped(doing: str, share: float | None) -> None:
            if self._stopping:
                raise StoppedError
            progress(doing, share)

        return on_all_rows(discovery, self._source, unless_stopped)

    def _note(self, so_far: Callable[[], Discovery]) -> None:
        self._so_far = so_far
        is_awaited = not (self.settings.textbook or self.paused)
        if is_awaited and time.monotonic() - self._begun > _WATCHED_LIVE:
            self._shown_step = math.inf

    def _watch(self, trace: Sequence[Moment], round_number: int) -> Pace:
        with self._asked:
            self.trace, self.round = tuple(trace), round_number
            self._steps_asked -= self._stepping
            self._asked.wait_for(lambda: not self.paused or self._steps_asked)
            self._stepping = self._steps_asked > 0
            return "stop" if self._stopping else "step" if self._stepping else "run"

"""Values and jobs of the pages: one under each name, kept for as long as its inputs are equal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast, runtime_checkable

from hassescope.base.progress import Progress
from hassescope_explorer.session.jobs import Job, awaited

T = TypeVar("T")
Inputs = tuple[object, ...]
"""What a kept value depends on. Tables, problems and contexts compare by identity, at no cost."""


@runtime_checkable
class Made(Protocol):
    """What a user has made. It goes by names, not by tables that a setting would replace."""

    def saved(self) -> str | None:
        """As text for `restore`; None if nothing has been made yet."""

    def restore(self, text: str) -> None: ...


M = TypeVar("M", bound=Made)


class Kept(NamedTuple):
    inputs: Inputs
    value: Any


@dataclass
class Held(Generic[T]):
    key: str
    value: T

    def set(self, value: T) -> None:
        self.value = value


class Store:
    def __init__(self) -> None:
        self._kept: dict[str, Kept] = {}
        self.unopened: dict[str, str] = {}
        """By the name of its kind, what was made before a restart and no page has asked for yet."""

    def page_state(self, kind: type[T], *about: object) -> T:
        """A page's choices: the one instance of its dataclass, whose fields have defaults.

        It lasts as long as the tab, or until one of the things that it is `about` changes.
        """
        return self.cached(_name(kind), about, kind)

    def held(self, key: str, first: T, *about: object) -> Held[T]:
        """The same for one choice, by the key of its widget."""
        return self.cached(f"held {key}", about, lambda: Held(key, first))

    def made(self, kind: type[M]) -> M:
        """A page's state that no change ends, and that comes back after a restart of the server."""
        made = self.page_state(kind)
        if text := self.unopened.pop(_name(kind), None):
            made.restore(text)
        return made

    def all_made(self) -> dict[str, str]:
        """The texts for another store's `unopened`."""
        values = [(name, kept.value) for name, kept in list(self._kept.items()) if not kept.inputs]
        texts = {name: value.saved() for name, value in values if isinstance(value, Made)}
        return self.unopened | {name: text for name, text in texts.items() if text}

    def cached(self, name: str, inputs: Inputs, make: Callable[[], T]) -> T:
        """A quick value, which is made again for new inputs."""
        kept = self._kept.get(name)
        if kept is None or kept.inputs != inputs:
            self.drop(name)
            kept = self._kept[name] = Kept(inputs, make())
        return cast(T, kept.value)

    def stage(self, name: str, inputs: Inputs, work: Callable[[Progress], T]) -> T:
        """A value that may be slow, and that the rest of the page cannot do without."""
        job = self.job(name, inputs)
        if job is None or job.stopped:
            job = self.start(name, inputs, work)
        return cast(T, awaited(job))

    def start(self, name: str, inputs: Inputs, work: Callable[[Progress], T]) -> Job[T]:
        """Begin a job, in place of any other of that name. `jobs.show_job` shows it."""
        self.drop(name)
        return self.cached(name, inputs, lambda: Job(work))

    def job(self, name: str, inputs: Inputs) -> Job[Any] | None:
        """The job that was started with these inputs. One with other inputs is ended."""
        if name in self._kept and self._kept[name].inputs == inputs:
            return cast(Job[Any], self._kept[name].value)
        self.drop(name)
        return None

    @property
    def jobs(self) -> list[Job[Any]]:
        return [kept.value for kept in list(self._kept.values()) if isinstance(kept.value, Job)]

    def put_back(self, earlier: dict[str, Kept]) -> None:
        for name, kept in earlier.items():
            if self._kept.get(name) is not kept:
                self.drop(name)
                self._kept[name] = kept

    def drop(self, name: str) -> None:
        """Forget a value, or end a job as if it had never been started."""
        kept = self._kept.pop(name, None)
        if kept and isinstance(kept.value, Job):
            kept.value.stop()


def _name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"

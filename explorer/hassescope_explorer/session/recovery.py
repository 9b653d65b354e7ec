"""What a tab holds in the browser's memory, to get its work back after a restart of the server."""

import msgspec

from hassescope.model.settings import Settings
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.session.workspace import Workspace


class TableNote(msgspec.Struct):
    """No cells and no path: a restarted server reads only files that it is given afresh."""

    name: str
    is_sample: bool
    settings: Settings


class Backup(msgspec.Struct):
    tables: list[TableNote]
    """The open one comes last."""
    made: dict[str, str] = {}


def backup(workspace: Workspace) -> str:
    others = [work for work in reversed(workspace.tables) if work is not workspace.work]
    notes = [TableNote(name, False, settings) for name, settings in workspace.awaited_files.items()]
    for work in [*others, workspace.work]:
        name = work.sample.name if work.sample else getattr(work.source, "name", "")
        notes.append(TableNote(name, work.sample is not None, work.settings))
    return msgspec.json.encode(Backup(notes, workspace.all_made())).decode()


def restored(first: Workspace, text: bytes) -> Workspace:
    """A copy of `first` with the work of a backup. A faulty one raises `msgspec.DecodeError`."""
    saved, workspace = msgspec.json.decode(text, type=Backup), first.duplicate()
    for name, is_sample, settings in map(msgspec.structs.astuple, saved.tables):
        if is_sample and name in SAMPLES:
            workspace.load(SAMPLES[name].path, settings)
        elif not first.sample and name == getattr(first.source, "name", None):
            workspace.load(first.source, settings)
        else:
            workspace.awaited_files[name] = settings
        workspace.table()
    workspace.unopened = saved.made
    workspace.notice = "Hassescope was restarted. Your choices are back; searches must run again."
    if workspace.awaited_files:
        names = ", ".join(workspace.awaited_files)
        workspace.notice += f" To get their settings back, open these files again: {names}."
    return workspace

"""What a tab holds in the browser's memory, to get its work back after a restart of the server."""

import msgspec

from hassescope.reading.samples import SAMPLES
from hassescope_explorer.session.table_work import TableNote, name_of
from hassescope_explorer.session.workspace import Workspace


class Backup(msgspec.Struct):
    tables: list[TableNote]
    """The open one comes last."""
    made: dict[str, str]
    positions: dict[str, list[tuple[float, float]]]


def backup(workspace: Workspace) -> str:
    others = [work for work in reversed(workspace.tables) if work is not workspace.work]
    notes = [
        *workspace.awaited_files.values(),
        *(each.note() for each in (*others, workspace.work)),
    ]
    return msgspec.json.encode(Backup(notes, workspace.all_made(), workspace.positions)).decode()


def restored(first: Workspace, text: bytes) -> Workspace:
    """A copy of `first` with the work of a backup. A faulty one raises `msgspec.DecodeError`."""
    saved, workspace = msgspec.json.decode(text, type=Backup), first.duplicate()
    for note in saved.tables:
        if note.is_sample and note.name in SAMPLES:
            workspace.load(SAMPLES[note.name].path, note.settings)
        elif not first.sample and note.name == name_of(first.source, first.settings):
            workspace.load(first.source, note.settings)
        else:
            workspace.awaited_files[note.name] = note
            continue
        workspace.work.runs.recall(note.runs)
        workspace.table()
    workspace.unopened, workspace.positions = saved.made, workspace.positions | saved.positions
    workspace.notice = "Hassescope was restarted. Your choices are back, and so are your runs."
    if workspace.awaited_files:
        names = ", ".join(workspace.awaited_files)
        workspace.notice += f" Open these tables again to get theirs back too: {names}."
    return workspace

"""Packs the static viewer that a challenge brings for its replays."""

import base64

from pipeline import wording
from pipeline.model.displays import Viewer, pack
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.limits import MIB

# With this much, the packed viewer still fits one document of the database.
_LARGEST = 10 * MIB


def viewer_files(challenge: Tree, folder: str) -> Tree:
    """Returns the files in the folder that the setting `viewer` names, or raises BadInput if they are no viewer."""
    files = challenge.under(folder)
    if "index.html" not in files:
        raise BadInput(f'viewer = "{folder}" needs the page {folder}/index.html. Add it, or take the setting out.')
    if (size := sum(file.size for file in files.values())) > _LARGEST:
        largest = max(files, key=lambda path: files[path].size)
        raise BadInput(
            f"{folder}/ holds {wording.size(size)}, and a viewer may have {wording.size(_LARGEST)}. "
            f"Its largest file is {wording.clip(largest)}. Take out what the page does not load."
        )
    return files


def packed(files: Tree) -> Viewer:
    return Viewer(pack({path: base64.b64encode(file.read()).decode() for path, file in files.items()}))

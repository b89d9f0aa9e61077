"""Finds a statement's pictures, and gives each a form that every browser shows and that can run no script."""

import asyncio
import base64
import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from pipeline import wording
from pipeline.kinds.converters import GHOSTSCRIPT, convert_with
from pipeline.kinds.jobs import Runner
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.model.limits import MIB

MAX_PICTURE = 16 * MIB
# What is tried for a name without an extension, in pdfLaTeX's order.
_EXTENSIONS = ("", ".pdf", ".png", ".jpg", ".jpeg", ".PDF", ".PNG", ".JPG", ".JPEG", ".eps", ".svg", ".gif")
_BITMAPS = {".png": rb"\x89PNG\r\n", ".jpg": rb"\xff\xd8\xff", ".gif": rb"GIF8[79]a", ".webp": rb"(?s)RIFF.{4}WEBP"}
# A figure is drawn with two pixels for each of a page's.
_COMMAND = (
    "gs -q -dSAFER -dBATCH -dNOPAUSE -sDEVICE=png16m -r192 -dEPSCrop -dUseCropBox -dLastPage=1 "
    "-dTextAlphaBits=4 -dGraphicsAlphaBits=4 -sOutputFile=png source"
)


class Drawn(NamedTuple):
    """A picture as it is published."""

    file: File
    extension: str
    # Where a team's repository has a picture that a browser shows.
    path: str
    zoom: float = 1.0


def find(name: str, folders: Sequence[str], starter: Tree) -> str:
    """Returns the path of the picture that a statement names, or raises BadInput."""
    paths = [posixpath.normpath(posixpath.join(folder, unquote(name))) for folder in folders]
    if found := next((path + end for path in paths for end in _EXTENSIONS if path + end in starter), None):
        return found
    if re.match(r"\w+:|//", name):
        raise BadInput(
            f"It shows {wording.clip(name, 80)}, and pages load nothing from elsewhere. "
            "Put the picture beside the statement, or make it a link."
        )
    raise BadInput(
        f"It shows {wording.clip(unquote(name), 80) or 'a picture with no name'}, which is missing or private. "
        "Put the picture beside the statement, under a name that does not begin with `solution`."
    )


async def drawn(path: str, file: File, run: Runner | None) -> Drawn:
    """Returns the picture as it is published, or raises BadInput. Its content decides its format, and not its name."""
    if file.size > MAX_PICTURE:
        raise BadInput(f"{path} has {wording.size(file.size)}, and a picture may have {wording.size(MAX_PICTURE)}.")
    content = await asyncio.to_thread(file.read)
    if extension := next((name for name, start in _BITMAPS.items() if re.match(start, content)), None):
        return Drawn(file, extension, path)
    if path.lower().endswith(".svg"):
        return Drawn(await asyncio.to_thread(_enclosed, path, content), ".svg", path)
    if not content.startswith((b"%PDF", b"%!", b"\xc5\xd0\xd3\xc6")):
        raise BadInput(f"{path} is not a picture. Use PNG, JPEG, GIF, WebP, SVG, PDF or EPS.")
    if not run:
        raise BadInput(f"{path} is not drawn yet.")
    done = await convert_with(GHOSTSCRIPT, _COMMAND, file, ("png",), run)
    if done.failure:
        raise BadInput(f"Ghostscript cannot draw {path}. {wording.clip(done.failure, 300)}")
    return Drawn(File.of(done.read("png")), ".png", f"{path}.png", zoom=0.5)


def _enclosed(path: str, content: bytes) -> File:
    """Returns an SVG of our own that holds this one as an image, in which no browser runs a script or loads a file.

    Opened by its address, the author's own file would be a page of the site, and no mirror need send a header for it.
    """
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise BadInput(f"{path} is not well-formed SVG: {error}.") from None
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise BadInput(
            f'{path} is no SVG that a browser shows. Begin it with <svg xmlns="http://www.w3.org/2000/svg">.'
        )
    size = {name: root.get(name, "") for name in ("width", "height")}
    box = re.findall(r"[^\s,]+", root.get("viewBox", ""))
    if not all(re.fullmatch(r"[\d.]+(px|pt|pc|[cm]m|in)?", value) for value in size.values()):
        size = dict(zip(size, box[2:] if len(box) == 4 else ("300", "150"), strict=True))
    outer = ElementTree.Element("svg", size, xmlns="http://www.w3.org/2000/svg")
    inner = f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
    ElementTree.SubElement(outer, "image", width="100%", height="100%", href=inner)
    return File.of(ElementTree.tostring(outer))

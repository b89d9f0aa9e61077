"""Converts a challenge's statement, in each of its languages. What cannot be converted is shown as it was typed."""

import asyncio
import html
import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import unquote

from pipeline.kinds.jobs import Runner
from pipeline.kinds.statements import StatementFiles
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import Tree
from pipeline.model.statements import Statement, Translation
from pipeline.parsing.latex import picture_folders
from pipeline.statements import latex, pictures
from pipeline.statements.cleaning import Draft, Picture, cleaned, pictures_in
from pipeline.statements.downloads import Downloads
from pipeline.statements.markdown import from_markdown
from pipeline.statements.texts import MAX_TEXT, decoded

# Where one language has several of these, the first is shown.
_FORMATS = (".md", ".tex", ".html", ".txt")
_MOST_PROBLEMS = 10


async def convert(files: StatementFiles, run: Runner | None) -> Statement:
    """Returns the statement with its problems. Without `run`, it does without pandoc and Ghostscript.

    Raises JudgeError if one of those cannot be fetched or started.
    """
    downloads = Downloads(files.starter)
    samples, more = await asyncio.to_thread(downloads.samples, files.samples) if files.samples else ((), 0)
    attachments = downloads.attachments(files.attachments) if files.attachments else ()
    by_language: dict[str, dict[str, str]] = defaultdict(dict)
    for path, language in files.texts.items():
        by_language[language][posixpath.splitext(path)[1].lower()] = path

    translations: list[Translation] = []
    problems: list[str] = []
    warnings: list[str] = []
    for language in sorted(by_language, key=lambda code: (code != "en", code)):
        paths = by_language[language]
        pdf = downloads.offer(path, posixpath.basename(path)) if (path := paths.get(".pdf", "")) else None
        translation = Translation(language, pdf=pdf)
        if path := next((paths[extension] for extension in _FORMATS if extension in paths), ""):
            converter = _Converter(path, files, downloads, run)
            translation = await converter.fill(translation)
            found = [f"{path}: {problem}" for problem in dict.fromkeys(converter.problems)][:_MOST_PROBLEMS]
            if pdf and found:
                translation = Translation(language, path, pdf=pdf)
                warnings.append(f"Only {pdf.name} is shown. {found[0]}")
            else:
                problems += found
        translations.append(translation)
    return Statement(
        tuple(translations),
        samples,
        more,
        attachments,
        Tree(downloads.files),
        downloads.paths,
        problems=tuple(problems),
        warnings=tuple(warnings),
    )


@dataclass
class _Converter:
    """Converts one file, and gathers what is wrong with it."""

    path: str
    files: StatementFiles
    downloads: Downloads
    run: Runner | None
    problems: Problems = field(default_factory=Problems)

    async def fill(self, translation: Translation) -> Translation:
        """Returns the translation with this file's text."""
        file, folder = self.files.starter[self.path], posixpath.dirname(self.path)
        try:
            source = await asyncio.to_thread(decoded, file)
            if self.path.lower().endswith(".tex"):
                source = await asyncio.to_thread(latex.expanded, source, folder, self.files.starter, self.problems)
        except BadInput as error:
            self.problems += error.problems
            typed = await asyncio.to_thread(file.text) if file.size <= MAX_TEXT else ""
            return replace(translation, path=self.path, typed=typed.replace("\0", ""))
        draft = await self._draft(source)
        self.problems += draft.problems
        folders = [posixpath.join(folder, each) for each in picture_folders(source)]
        shown = {}
        for name in await asyncio.to_thread(pictures_in, draft.html):
            if picture := await self._picture(name, folders):
                shown[name] = picture
        text = await asyncio.to_thread(cleaned, draft.html, shown, partial(self._attachment, folder))
        return replace(translation, path=self.path, html=text, typed=source if draft.is_incomplete else "")

    async def _draft(self, source: str) -> Draft:
        match posixpath.splitext(self.path)[1].lower():
            case ".tex":
                return await latex.from_latex(source, self.run) if self.run else Draft("", is_incomplete=True)
            case ".md":
                return await asyncio.to_thread(from_markdown, source)
            case ".html":
                return Draft(source)
        return Draft(f"<pre>{html.escape(source)}</pre>")

    async def _picture(self, source: str, folders: list[str]) -> Picture | None:
        scaled = re.fullmatch(r"(.*)\?(\d*\.?\d+)\.?", source)
        name, scale = (scaled[1], float(scaled[2])) if scaled else (source.partition("?")[0], 1.0)
        with self.problems.gather():
            path = pictures.find(name, folders, self.files.starter)
            drawn = await pictures.drawn(path, self.files.starter[path], self.run)
            return Picture(self.downloads.publish(drawn.path, drawn.file, drawn.extension), drawn.zoom * scale)
        return None

    def _attachment(self, folder: str, target: str) -> tuple[str, str] | None:
        """Returns the address and the name of the attachment that a link names, by its path or by its name alone."""
        attachments = self.files.attachments
        for start in (folder, attachments, "") if attachments else ():
            path = posixpath.normpath(posixpath.join(start, unquote(target)))
            if path.startswith(f"{attachments}/") and path in self.files.starter:
                download = self.downloads.offer(path, posixpath.basename(path))
                return (download.address, download.name) if download.address else None
        return None

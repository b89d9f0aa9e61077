"""Chooses what teams get of an ICPC package: the statement with its pictures, the samples and the attachments."""

from dataclasses import replace

from pipeline import wording
from pipeline.kinds.task.model import Remarks
from pipeline.kinds.task.package_yaml import Problem
from pipeline.kinds.task.statements import OF_A_PACKAGE, for_teams
from pipeline.model.files import Tree
from pipeline.parsing.leftovers import is_leftover

# For each file of a sample, what may stand in for it, in order of preference.
_STAND_INS = {".in": (".in.download", ".in.statement"), ".ans": (".ans.download", ".out", ".ans.statement")}


def public_files(files: Tree, problem: Problem, remarks: Remarks) -> Tree:
    return (
        _statement(files, remarks).at("statement")
        | _samples(files.under("data/sample"), problem).at("samples")
        | _attachments(files.under("attachments"), problem, remarks).at("attachments")
    )


def statement_folder(files: Tree) -> Tree:
    return files.under("statement") or files.under("problem_statement")


def _statement(files: Tree, remarks: Remarks) -> Tree:
    folder = statement_folder(files)
    found = for_teams(folder, OF_A_PACKAGE, remarks)
    if withheld := [path for path in folder if path.startswith("problem.") and path not in found]:
        remarks.warnings.append(
            f"Teams do not get {wording.some(withheld)}. A statement is problem.LANGUAGE.tex, .md or .pdf."
        )
    return found


def _samples(samples: Tree, problem: Problem) -> Tree:
    shown = dict(samples.where(lambda p: (p.endswith(".interaction") or ".files/" in p) and not is_leftover(p)))
    # With an interactor, or several passes, the plain files hold its secrets.
    has_secrets = problem.has("interactive") or problem.has("multi-pass")
    for name in (path.removesuffix(".in") for path in samples if path.endswith(".in") and ".files/" not in path):
        for end, stand_ins in _STAND_INS.items():
            choices = stand_ins if has_secrets else (*stand_ins, end)
            if source := next((name + each for each in choices if name + each in samples), None):
                shown[name + end] = replace(samples[source], executable=False)
    return Tree(shown)


def _attachments(folder: Tree, problem: Problem, remarks: Remarks) -> Tree:
    found = folder.where(lambda path: problem.is_legacy or "/" not in path or path.startswith("templates/"))
    if withheld := [f"attachments/{path}" for path in folder if path not in found]:
        remarks.warnings.append(
            f"Teams do not get {wording.some(withheld)}: the format gives out no folder there but templates/. "
            "Move or zip what they need."
        )
    return found

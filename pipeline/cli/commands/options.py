"""Options that several commands take."""

from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Port = Annotated[int, Option(min=0, max=65535, metavar="P", help="The HTTP port; 0 picks a free one.")]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="Run at most N jobs at once. [default: one for each core]")
]

"""The settings that choose a challenge's programs, and those that take the place of a Dockerfile's FROM image."""

from collections.abc import Callable, Mapping
from typing import Annotated, Protocol, Self, runtime_checkable

from pydantic import AfterValidator, Field, model_validator

from pipeline.parsing.settings import Settings
from pipeline.sandbox import images


def _digest(text: str) -> str:
    if text and not images.is_digest(text):
        raise ValueError("should be the digest that `dome unpack` prints: sha256, a colon and 64 digits")
    return text


def _packages(names: tuple[str, ...]) -> tuple[str, ...]:
    if any(name.startswith("sha256:") for name in names):
        raise ValueError('is for packages of conda-forge. Name an image as image = "sha256:..."')
    return names


ImageDigest = Annotated[str, AfterValidator(_digest)]
PackagePins = Annotated[tuple[str, ...], AfterValidator(_packages)]


class Base(Settings):
    """A row of [bases]: the host's programs with those of `toolchain`, or an unpacked image."""

    toolchain: PackagePins = ()
    image: ImageDigest = ""
    allowed: Annotated[bool, Field(strict=True)] = True

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if self.toolchain and self.image:
            raise ValueError("has both a toolchain and an image. Keep one")
        return self


@runtime_checkable
class Supplied(Protocol):
    """A kind that needs more fetched than its challenge's toolchain."""

    def bases(self) -> Mapping[str, Base]: ...

    def libraries(self) -> Mapping[str, Callable[[bool], bool]]:
        """Returns for each library a function that tells whether it is fetched. Given True, that fetches it first."""

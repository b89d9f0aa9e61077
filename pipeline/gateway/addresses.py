"""The addresses that are handed out."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from pipeline.model.records import JURY, Receipt

SIGN_UP = "signup.html"


class CloneAddresses(NamedTuple):
    urls: tuple[str, ...]
    # That of the SSH host, or "" if there is none.
    fingerprint: str


def own_page(user: str) -> str:
    """Returns where a team or the jury starts, from the site's root."""
    return "jury/desk" if user == JURY else "me/"


@dataclass(frozen=True)
class Addresses:
    """Makes the addresses that teams and the jury are given."""

    # The site's address, ending in "/".
    url: str
    # Whether a token that is sent there is safe on its way.
    takes_tokens: bool
    ssh_port: int | None = None
    fingerprint: str = ""

    def clone_url(self, user: str, token: str) -> str:
        if not self.takes_tokens:
            return self.ssh_url(user)
        return self._http_url(user, f"{user}:{token}")

    def without_token(self, user: str) -> CloneAddresses:
        """Returns the addresses for a signed-in page. A session must not yield the token, which would outlast it."""
        urls = (self._http_url(user, user), self.ssh_url(user)) if self.ssh_port else (self._http_url(user, user),)
        return CloneAddresses(urls, self.fingerprint)

    def for_the_jury(self, team: str) -> str:
        """Returns where the jury can read a team's repository. git then asks for the jury's token."""
        parts = urlsplit(self.clone_url(JURY, ""))
        own = parts._replace(netloc=parts.netloc.replace(":@", "@", 1)).geturl()
        return f"{own.removesuffix(f'{JURY}.git')}{team}.git"

    def ssh_url(self, user: str) -> str:
        host = f"[{self._host}]" if ":" in self._host else self._host
        return f"ssh://{user}@{host}:{self.ssh_port}/{user}.git"

    def ssh_command(self, user: str) -> str:
        return f"ssh -p {self.ssh_port} {user}@{self._host}"

    def page(self, user: str) -> str:
        return self.url + own_page(user)

    def where_is(self, receipt: Receipt) -> str:
        if self.takes_tokens:
            page = f"{self.url}git/{receipt.team}.git/receipts/{receipt.number}"
            return f"at {page} (sign in with your team's id and token)."
        return f"printed by: {self.ssh_command(receipt.team)} log {receipt.number}"

    def of(self, user: str, token: str) -> dict[str, str]:
        """Returns every address by which one user can come in."""
        found = {"team": user, "url": self.clone_url(user, token), "token": token, "scoreboard": self.url}
        if self.takes_tokens:
            found["page"] = self.page(user)
        if self.ssh_port:
            found |= {"ssh_url": self.ssh_url(user), "ssh": self.ssh_command(user), "fingerprint": self.fingerprint}
        return found

    def _http_url(self, user: str, login: str) -> str:
        parts = urlsplit(self.url)
        return parts._replace(netloc=f"{login}@{parts.netloc}").geturl() + f"git/{user}.git"

    @property
    def _host(self) -> str:
        return urlsplit(self.url).hostname or ""

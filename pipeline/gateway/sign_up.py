"""The form by which a team signs up, and the page that shows it its token."""

import asyncio
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from aiohttp import web

from pipeline.gateway.addresses import SIGN_UP, Addresses
from pipeline.gateway.page_frame import read_form
from pipeline.gateway.page_renderer import PageRenderer
from pipeline.gateway.pages import Shown
from pipeline.gateway.rate_limit import RateLimit, client_of
from pipeline.gateway.visitors import Visitors
from pipeline.jury.signups import Signups
from pipeline.model.errors import BadInput
from pipeline.model.signups import Signup
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import is_temporary
from pipeline.views import signups as view

# Each form has a random ticket of its own, by which a repeat of it is known.
_TICKET = re.compile(r"[0-9a-f]{32}")
# What is longer is cut, and is then still refused. A megabyte of accents would take minutes to normalise.
_LONGEST_FIELD = 5000
# So many wrong codes a minute from one address are answered at once, and each further one after so long.
_FREE_GUESSES, _GUESS_SECONDS = 10, 2


@dataclass(frozen=True)
class SignUpRoutes:
    state: ContestState
    signups: Signups
    visitors: Visitors
    renderer: PageRenderer
    addresses: Addresses
    _tries: RateLimit = field(default_factory=RateLimit)
    _guesses: RateLimit = field(default_factory=RateLimit)

    def add(self, router: web.UrlDispatcher) -> None:
        router.add_get(f"/{SIGN_UP}", self._form)
        router.add_post(f"/{SIGN_UP}", self._sign_up)

    async def _sign_up(self, request: web.Request) -> web.Response:
        if not self.visitors.is_safe_for_tokens(request):
            return await self._form(request)
        self.visitors.require_own_origin(request)
        sent = await read_form(request)
        form = {name: sent[name][:_LONGEST_FIELD] for name in ("ticket", "name", "code", "key")}
        ticket, settings = form["ticket"], self.state.contest.config.signup
        # A repeat is answered even if sign-up has closed, filled up or got a new code since.
        if _TICKET.fullmatch(ticket) and (made := self.signups.made_by(ticket, form["name"])):
            return await self._welcome(request, made)
        if not settings or self.signups.why_not_open():
            return await self._form(request, status=403)
        if not _TICKET.fullmatch(ticket):
            return await self._form(request, form, view.NO_TICKET, 400)
        # Wrong codes are counted apart, so a guesser cannot use up the tries of those who share its address.
        if settings.invitation and not self.signups.is_invitation(form["code"]):
            if not (is_free := self._guesses.allows(client_of(request), _FREE_GUESSES)):
                await asyncio.sleep(_GUESS_SECONDS)
            return await self._form(request, form, view.WRONG_CODE, 403 if is_free else 429)
        if not self._tries.allows(client_of(request), settings.tries_a_minute):
            return await self._form(request, form, view.TOO_MANY, 429)
        try:
            return await self._welcome(request, await self.signups.register(ticket, form["name"], form["key"]))
        except BadInput as error:
            return await self._form(request, form, str(error), 429 if str(error) == view.TOO_MANY else 400)
        except Exception as error:
            if not is_temporary(error):
                raise
            return await self._form(request, form, view.AWAY, 503)

    async def _form(
        self, request: web.Request, sent: Mapping[str, str] | None = None, refusal: str = "", status: int = 200
    ) -> web.Response:
        """Shows the form, as it was sent if it is refused, or else why there is none."""
        config, is_safe = self.state.contest.config, self.visitors.is_safe_for_tokens(request)
        typed = dict(sent or {})
        if not _TICKET.fullmatch(typed.get("ticket", "")):
            typed["ticket"] = secrets.token_hex(16)
        if "PRIVATE KEY" in typed.get("key", ""):
            del typed["key"]
        values = {
            "is_safe": is_safe,
            "why_not_open": self.signups.why_not_open(),
            "needs_code": bool(config.signup and config.signup.invitation),
            "is_name_public": config.names == "names",
            "guests": view.GUESTS if self.signups.makes_guests() else "",
            "typed": typed,
            "refusal": refusal,
        }
        status = 404 if not config.signup else status if is_safe else 403
        return await self.renderer.answer(request, None, Shown("sign_up_form.html", values), status)

    async def _welcome(self, request: web.Request, signup: Signup) -> web.Response:
        values = {
            "signup": signup,
            "addresses": self.addresses.of(signup.id, self.state.logins[signup.id].token),
            "alias": self.state.shown_alias(signup.id),
            "is_guest": any(each.team.is_guest for each in signup.admissions),
        }
        return await self.renderer.answer(request, None, Shown("signed_up.html", values))

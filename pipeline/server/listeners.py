"""Opens the ways into a running contest: HTTP, SSH, and the sockets of the hooks and the jury."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, field
from functools import partial

from aiohttp import web

from pipeline.background import BackgroundTasks
from pipeline.gateway import hooks, jury_socket, sockets
from pipeline.gateway.addresses import Addresses
from pipeline.gateway.web import Web
from pipeline.model.state_folder import StateFolder
from pipeline.server.bind_address import Address

Answer = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


@dataclass
class Listeners:
    """The server's sockets. They are bound when it is made, and their callers wait until it is opened."""

    address: Address
    paths: StateFolder
    stack: AsyncExitStack
    addresses: Addresses = field(init=False)

    def __post_init__(self) -> None:
        self._tls = self.address.tls()
        self._desk = self.stack.enter_context(sockets.listen(self.paths.run / jury_socket.SOCKET))
        self._http = self.stack.enter_context(self.address.bind(self.address.port, "--port"))
        self._ssh = self.address.bind_ssh()
        port, fingerprint = None, ""
        if self._ssh:
            from pipeline.gateway.ssh import host_key  # Slow to import.

            self.stack.enter_context(self._ssh)
            self._key = host_key(self.paths.ssh_key)
            port, fingerprint = self._ssh.getsockname()[1], self._key.get_fingerprint()
        self.addresses = Addresses(self.address.handed_out(self._http), self.address.takes_tokens, port, fingerprint)

    async def open(
        self, answer_hook: Answer, commands: jury_socket.Commands, pages: Web, tasks: BackgroundTasks
    ) -> None:
        """Starts to answer the hooks, the jury's commands, HTTP and SSH."""
        await self._answer(sockets.listen(self.paths.run / hooks.SOCKET), answer_hook, tasks)
        await self._answer(self._desk, partial(jury_socket.answer_desk, commands), tasks)
        # aiohttp would inflate anybody's body without a break. gateway/smart_http.py inflates git's, a piece at a time.
        http = web.AppRunner(pages.application(), access_log=None, shutdown_timeout=1, auto_decompress=False)
        await http.setup()
        self.stack.push_async_callback(http.cleanup)
        await web.SockSite(http, self._http, ssl_context=self._tls, backlog=socket.SOMAXCONN).start()
        if self._ssh:
            from pipeline.gateway.ssh import Ssh

            ssh = Ssh(pages.visitors.access, pages.git_processes, pages.reception, pages.teams)
            await self.stack.enter_async_context(ssh.listening(self._ssh, self._key))

    async def _answer(self, sock: socket.socket, answer: Answer, tasks: BackgroundTasks) -> None:
        async def call(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            with closing(writer):
                await answer(reader, writer)

        def take(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            tasks.start(call(reader, writer))

        server = await asyncio.start_server(take, sock=sock, backlog=1024, limit=1 << 24)
        self.stack.callback(server.close)

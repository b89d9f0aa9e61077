"""Shows an author the statements that `dome check --watch` has converted, in pages that reload themselves."""

import mimetypes
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

from pipeline.model.statements import Statement
from pipeline.server import statement_documents

_RELOADING = b"""<script>
let seen;
setInterval(async () => {
  const text = await (await fetch(location.href)).text();
  if (text !== (seen ??= text)) location.reload();
}, 500);
</script>"""


class Preview:
    """Serves from memory, on this machine alone. Its address has a secret, since others may use the machine too."""

    def __init__(self) -> None:
        self._secret = secrets.token_urlsafe(12)
        self._files: dict[str, Mapping[str, bytes]] = {}
        self._port = 0

    def show(self, name: str, title: str, statement: Statement) -> str:
        """Puts a challenge's statement in place of its last, and returns its address."""
        folder = quote(name, safe="")
        self._files[folder] = statement_documents.preview(title, statement)
        return f"http://127.0.0.1:{self._port}/{self._secret}/{folder}/index.html"

    def file(self, path: str) -> bytes | None:
        secret, _, rest = path.removeprefix("/").partition("/")
        folder, _, name = rest.partition("/")
        is_let_in = secrets.compare_digest(secret.encode(), self._secret.encode())
        found = self._files.get(folder, {}).get(name) if is_let_in else None
        return found + _RELOADING if found and name.endswith(".html") else found

    @contextmanager
    def serving(self) -> Iterator[None]:
        file = self.file

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if (content := file(self.path)) is None:
                    return self.send_error(404)
                self.send_response(200)
                self.send_header("Content-Type", mimetypes.guess_type(self.path)[0] or "application/octet-stream")
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(content)
                return None

            def log_message(self, *_: object) -> None:
                """Keeps the terminal for the check's own lines."""

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            self._port = server.server_port
            threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()

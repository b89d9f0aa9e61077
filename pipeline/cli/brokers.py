"""Reads --broker. No message quotes the URL, which holds a password."""

import os
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from pipeline.gateway.access import is_loopback
from pipeline.grading.remote.address import Broker
from pipeline.model.errors import BadInput

_HAS_TLS = {"redis": False, "rediss": True, "valkey": False, "valkeys": True}
_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_SHAPE = (
    "The broker's URL should be like rediss://:PASSWORD@HOST:6379/0. "
    "In a password, write / as %2F, ? as %3F, # as %23, and [ ] as %5B %5D."
)


def read(url: str) -> Broker:
    # Nothing that we start needs the password, and Celery would let its own variables name another broker.
    for name in [name for name in os.environ if name == "DOME_BROKER_URL" or name.startswith("CELERY_")]:
        del os.environ[name]
    if not (find_spec("celery") and find_spec("redis")):
        raise BadInput("Workers need Celery. In gitdome's folder, run: .venv/bin/pip install '.[workers]'")
    try:
        parts = urlsplit(url.strip())
        has_tls, port, database = _HAS_TLS[parts.scheme], parts.port or 6379, int(parts.path.strip("/") or 0)
    except (ValueError, KeyError):
        raise BadInput(_SHAPE) from None
    if not parts.hostname or parts.fragment or "@" in parts.query or database < 0:
        raise BadInput(_SHAPE)
    files = dict(parse_qsl(parts.query, keep_blank_values=True))
    if files.pop("ssl_cert_reqs", "required").lower() not in ("required", "cert_required") or files.keys() - _FILES:
        raise BadInput(
            f"After its ?, the broker's URL may have only {', '.join(_FILES)}. "
            "The certificate is always checked: name your own authority with ssl_ca_certs=FILE."
        )
    if files and not has_tls:
        raise BadInput("The broker's URL names files for TLS, so it should start with rediss://.")
    for name, file in files.items():
        if not (Path(file).is_file() and os.access(file, os.R_OK)):
            raise BadInput(f"The broker's URL has {name}={file}, which is no file that you can read.")
    if not is_loopback(parts.hostname) and not (has_tls and parts.password):
        raise BadInput(
            "The broker carries the private tests, so on another machine it needs TLS and a password: "
            "rediss://:PASSWORD@HOST:6379/0"
        )
    user, password = (unquote(text) if text else None for text in (parts.username, parts.password))
    return Broker(parts.hostname, port, database, user, password, files if has_tls else None)

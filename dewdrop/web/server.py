"""Running the browser interface."""

import errno
import logging
import os
import secrets
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs
import waitress

from dewdrop.errors import DewdropError, UsageError
from dewdrop.jobs.correct import MAX_SHEET_BYTES
from dewdrop.options.serve import ServeOptions
from dewdrop.store.accounts import Accounts
from dewdrop.store.workspace import Workspace
from dewdrop.web.app import MAX_REQUEST_BYTES, create_app
from dewdrop.web.workspace_list import WorkspaceList

logger = logging.getLogger(__name__)

THREADS = 8  # Enough for a few users beside a harvester. Jobs run in other processes.
SCHEDULE_SECONDS = 10  # How often to look for harvest targets that are due, and lessons that wait.
SECRET_BYTES = 32


def _workspace_list(options: ServeOptions, folder: str, database: str) -> WorkspaceList:
    here = Path.cwd()
    if folder or Workspace.exists(here):
        return WorkspaceList(Workspace(folder or here, create=True, database=database))
    if options.shared or database:
        raise UsageError("Name the workspace with -w DIR.")
    return WorkspaceList(here if os.access(here, os.W_OK) else Path.home())


def _secret() -> bytes:
    """The key that signs cookies. It is saved if possible, so that a restart spoils no form or sign-in."""
    path, secret = platformdirs.user_state_path("dewdrop") / "cookie-key", secrets.token_bytes(SECRET_BYTES)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        if len(kept := path.read_bytes()) == SECRET_BYTES:
            return kept
        path.write_bytes(secret)
    except OSError as error:
        logger.warning("%s cannot be used (%s), so a restart will sign everyone out.", path, error.strerror)
    return secret


def _listen(options: ServeOptions) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        return socket.create_server((options.host, options.port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE and not options.shared and "port" not in options.model_fields_set:
            return socket.create_server((options.host, 0), family=family)
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise DewdropError(
            f"Dewdrop cannot listen on {options.host}, port {options.port}: {cause}. Choose another --port or --host."
        ) from None


def _proxy_settings(options: ServeOptions) -> dict[str, Any]:
    if not options.public_url:
        # The guards refuse what a proxy forwards to a server that has no sign-in, so they must see these headers.
        return {"clear_untrusted_proxy_headers": False}
    return {
        "url_prefix": urlsplit(options.public_url).path,
        "trusted_proxy": "::1" if ":" in options.host else "127.0.0.1",
        "trusted_proxy_headers": {"x-forwarded-for"},
    }


def _run_due_jobs(workspaces: WorkspaceList) -> None:
    while True:
        for collection in workspaces.all():
            try:
                collection.catch_up()
                collection.schedule.tick()
            except Exception as error:
                logger.warning("The jobs that are due in %s were not started: %s", collection.workspace.folder, error)
        time.sleep(SCHEDULE_SECONDS)


def serve(options: ServeOptions, folder: str, database: str) -> None:
    """Answer requests until interrupted. Jobs go on afterwards."""
    workspaces, listener = _workspace_list(options, folder, database), _listen(options)
    app = create_app(workspaces, options, _secret())
    # The terminal shows a message without its traceback, which a fault in a page needs.
    app.logger.addHandler(logging.StreamHandler())
    app.logger.propagate = False
    server = waitress.create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        ident="Dewdrop",
        # A body is put on disk before anyone is known to have signed in.
        max_request_body_size=2 * (MAX_REQUEST_BYTES if options.shared else MAX_SHEET_BYTES),
        **_proxy_settings(options),
    )
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
    url = options.public_url or f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    logger.info("Dewdrop is at %s/ and keeps its work in %s.", url, workspaces.folder)
    logger.info("Press Ctrl+C to end it. Jobs that it has started will go on.")
    if workspaces.sole and options.shared:
        if not Accounts(workspaces.sole.workspace.db).all():
            logger.warning(
                "Nobody can sign in yet. Make an account with `dewdrop account NAME -w %s`.", workspaces.folder
            )
        if not (options.public_url.startswith("https:") or options.on_loopback):
            logger.warning("Passwords will cross the network unencrypted. Use an HTTPS proxy, with --public-url.")
    elif options.open and _has_screen():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    threading.Thread(target=_run_due_jobs, args=(workspaces,), daemon=True).start()
    server.run()


def _has_screen() -> bool:
    """Whether a graphical browser can be opened. A text browser would take over the terminal."""
    return sys.platform in ("win32", "darwin") or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())

"""The preview's server. It answers only its own page, on this computer."""

import logging
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, request, send_file
from waitress.server import create_server

from gdviz.errors import GdvizError
from gdviz.export.pages import asset_text, script_of
from gdviz.preview import form, lines
from gdviz.preview.document import ChangedElsewhereError
from gdviz.preview.draft import Draft
from gdviz.preview.video import VideoJob

_LOOPBACK, _MOST_BYTES = "127.0.0.1", 40_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def serve(draft: Draft, port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. `announce` gets the page's address."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise GdvizError(
            f"cannot listen on port {port}: {error.strerror}. Give another --port, or none."
        ) from error
    port, token, jobs = listener.getsockname()[1], secrets.token_urlsafe(24), list[VideoJob]()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Requests wait while a scene is staged.
    server = create_server(
        _application(draft, port, token, jobs),
        sockets=[listener],
        threads=6,
        max_request_body_size=_MOST_BYTES,
    )
    try:
        with suppress(KeyboardInterrupt):
            announce(f"http://{_LOOPBACK}:{port}/{token}/")
            server.run()
    finally:
        for job in jobs:
            job.stop()


def _application(draft: Draft, port: int, token: str, jobs: list[VideoJob]) -> Flask:
    application = Flask(__name__, static_folder=None)
    application.register_blueprint(_routes(draft, jobs), url_prefix=f"/{token}")

    @application.before_request
    def admit() -> None:
        """The Host stops a site whose name has been pointed here, and the Origin one that only sends."""
        host, given = request.headers.get("Host"), request.path.split("/")[1]
        if (
            host not in (f"{_LOOPBACK}:{port}", f"localhost:{port}")
            or request.headers.get("Origin", f"http://{host}") != f"http://{host}"
            or not secrets.compare_digest(given.encode(), token.encode())
        ):
            abort(403, "Open the address that gdviz preview printed.")

    @application.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @application.errorhandler(GdvizError)
    def refuse(error: GdvizError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 409 if isinstance(error, ChangedElsewhereError) else 422

    return application


def _routes(draft: Draft, jobs: list[VideoJob]) -> Blueprint:
    routes = Blueprint("preview", __name__)

    def state() -> dict[str, Any]:
        """The draft is left out if the page has it already."""
        with draft.lock:
            draft.refresh()
            is_known = request.args.get("revision") == draft.revision
            return {
                "draft": None if is_known else form.described(draft),
                "video": jobs[-1].state | {"revision": jobs[-1].revision} if jobs else None,
            }

    routes.get("/state")(state)

    @routes.get("/")
    def page() -> str:
        return asset_text("preview/page.html")

    @routes.get("/page.<any(css, js):kind>")
    def asset(kind: str) -> Response:
        text = asset_text("preview/page.css") if kind == "css" else script_of("preview/main.js")
        return Response(text, mimetype="text/css" if kind == "css" else "text/javascript")

    @routes.get("/frames/<int:frame>")
    def picture(frame: int) -> Response:
        with draft.lock:
            return Response(draft.picture(frame), mimetype="image/jpeg")

    @routes.post("/change")
    def change() -> dict[str, Any]:
        with draft.lock:
            form.change(draft, asked if isinstance(asked := request.get_json(), dict) else {})
            return state()

    @routes.get("/lines/<name>")
    def hear(name: str) -> Response:
        return Response(lines.sound_of(draft, name), mimetype="audio/wav")

    @routes.put("/lines/<name>")
    def record(name: str) -> dict[str, Any]:
        with draft.lock:
            lines.record(draft, name, request.get_data())
            return state()

    @routes.post("/video")
    def make_video() -> dict[str, Any]:
        with draft.lock:
            if not (jobs and jobs[-1].state["status"] == "running"):
                draft.working()
                jobs[:] = [VideoJob(draft.path, draft.revision, allow_code=draft.allow_code)]
            return state()

    @routes.delete("/video")
    def stop_video() -> dict[str, Any]:
        for job in jobs:
            job.stop()
        return state()

    @routes.get("/video")
    def video() -> Response:
        path = jobs[-1].state.get("path") if jobs else None
        return send_file(Path(path).absolute()) if path and Path(path).is_file() else abort(404)

    return routes

"""`suchlike serve`: the web page."""

import threading
from contextlib import suppress

import click

from suchlike.cli.options import open_library
from suchlike.cli.terminal import notice


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8642,
    metavar="N",
    help="Default: 8642. 0 takes any free port.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Listen here, such as 0.0.0.0 for the whole network. Default: this machine only.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--no-refresh", is_flag=True, help="Do not look for new photos at the start.")
@click.option("--no-watch", is_flag=True, help="Do not index the photos that arrive meanwhile.")
@click.option(
    "--thumbnail-cache",
    type=click.IntRange(min=0),
    default=1000,
    metavar="MB",
    help="Keep at most this many megabytes of thumbnails. Default: 1000.",
)
def serve(
    port: int, host: str, no_browser: bool, no_refresh: bool, no_watch: bool, thumbnail_cache: int
) -> None:
    """Open the web page, and serve it until Ctrl-C.

    The address that is printed carries a token. Whoever has it can see the photos.
    """
    import webbrowser

    from suchlike.blas import one_core_a_product
    from suchlike.web.body_limit import MEGABYTE
    from suchlike.web.server import Server

    with (
        open_library() as library,
        Server(library, host, port, thumbnail_bytes=thumbnail_cache * MEGABYTE) as server,
        # A search's matrices are small, and idle BLAS threads spin on cores that the page needs.
        one_core_a_product(),
        suppress(KeyboardInterrupt),  # It is the ordinary way to end.
    ):
        server.workspace.warm_up()
        if not no_refresh and library.folders():
            server.workspace.index()
        if not no_watch:
            server.workspace.watcher.start()
        click.echo(server.access.address)
        if not server.is_local:
            notice(
                "Other machines can connect, with this machine's name or address and that token. "
                "The connection is not encrypted."
            )
        notice("Serving the page at that address. Ctrl-C stops it.")
        if not no_browser:
            # In a thread, because opening some browsers returns only when they close.
            address = server.access.launch_address
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()

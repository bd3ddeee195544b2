"""The command line. Each command has a module of its name."""

from skillkit._cli.status_cache import StatusCache


def main(status_cache: StatusCache | None = None) -> None:
    from skillkit._cli.app import run  # late, since the status cache answers without it

    run(status_cache)

"""One corpus of skills, rules, agents and commands, delivered natively to every coding agent.

The names in `__all__`, and the modules without a leading underscore, are the public API.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillkit._public import *  # noqa: F403
else:  # imported on first use, so that the command line can start without it

    def __getattr__(name):
        if name == "__all__" or not name.startswith("_"):
            import skillkit._public as public

            if name == "__all__" or name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module 'skillkit' has no attribute {name!r}")

    def __dir__():
        return [*globals(), *__getattr__("__all__")]

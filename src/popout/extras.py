"""The optional parts of an installation."""

from importlib.util import find_spec

from popout.errors import PopoutError


def require_extra(extra: str, what: str, *modules: str) -> None:
    """Names the command that installs `extra`, if `what` lacks one of its modules."""
    if missing := [module for module in modules if find_spec(module) is None]:
        # Double quotes, which every shell reads alike. cmd.exe passes single ones on.
        raise PopoutError(f'{what} needs {", ".join(missing)}: pip install "popout[{extra}]"')

"""What selecting depends on, besides the corpora and the settings."""

from collections.abc import Collection
from dataclasses import dataclass, field

from skillkit._base.paths import CONFIG
from skillkit._model.manifest import Variables


@dataclass(frozen=True, kw_only=True)
class SelectOptions:
    config_path: str = CONFIG
    """The file that holds the settings, as messages name it."""
    required_variables: Collection[str] = ()
    """Those that a program passed in. It is an error if no template uses one."""
    team_variables: Variables = field(default_factory=dict)
    """For a personal selection: values that its templates see, and need not use."""
    team_ids: Collection[str] = ()
    """For a personal selection: the items that are installed beside it."""

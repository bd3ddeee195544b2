"""Reading one source that a command names, whether or not it is installed."""

from skillkit._cli.common import Invocation
from skillkit._cli.output import progress
from skillkit._model.corpus import Corpus
from skillkit._project.install_root import open_install_root
from skillkit._project.source_reader import LoadOptions, SourceReader
from skillkit._project.sources import typed_sources


def read_source(call: Invocation, text: str) -> Corpus:
    """An installed source is shown at its pinned commit only if it is named by its short name."""
    project = open_install_root(call.project_folder, call.plugins)
    (source,) = typed_sources(project, [text], call.cwd)
    moving = [] if source.name.lower() == text.lower() else [source.text]
    options = LoadOptions(update=moving, update_readers=True, progress=progress)
    return SourceReader(project, project.config, [source], options, project.lock).read(
        source, with_unpublished=True
    )

"""The subcommands of `skillkit release`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from skillkit import Problem, SkillkitError, UsageError
from skillkit.cli import Json, print_json, say, split_names, warn, working_folder
from skillkit_release import actions, options, reports
from skillkit_release.build import open_builder
from skillkit_release.bundle import Bundle
from skillkit_release.check import find_problems
from skillkit_release.decision import VersionRequest, decide
from skillkit_release.description import read_templates
from skillkit_release.publishing import Publisher, perform
from skillkit_release.pulls import Label, PullRequest
from skillkit_release.reading import read_text
from skillkit_release.repository import Repository
from skillkit_release.settings import settings_error

app = typer.Typer(help="Release from labelled pull requests.", no_args_is_help=True)


@app.command()
def plan(
    context: typer.Context,
    labels: options.Labels = None,
    version: options.ExactVersion = None,
    pre: options.Pre = None,
    github_name: options.GitHubName = None,
    as_json: Json = False,
) -> None:
    """Give the next version and the reason, and change nothing."""
    repository = Repository(working_folder(context), github_name)
    decision = decide(repository, options.version_request(labels, version, pre))
    reports.plan(decision, repository.settings.labels, as_json=as_json)


@app.command()
def check(
    context: typer.Context,
    number: Annotated[
        int | None, typer.Option("--pull", metavar="N", help="Ask GitHub for this one.")
    ] = None,
    labels: options.Labels = None,
    description: Annotated[Path | None, typer.Option(metavar="FILE", help="The text for --labels.")] = None,
    github_name: options.GitHubName = None,
    as_json: Json = False,
) -> None:
    """Check a pull request's release label, and its description as release notes."""
    folder = working_folder(context)
    repository = Repository(folder, github_name)
    if labels is None and description is None:
        pull = _pull_request(repository, number)
    elif number is None:
        body = read_text(folder / description) if description else ""
        pull = PullRequest(0, "", tuple(map(Label, split_names(labels) or [])), body)
    else:
        raise UsageError("--pull goes with neither --labels nor --description")
    known = repository.settings.labels
    if causes := list(find_problems(pull, known, read_templates(repository.git.root))):
        raise SkillkitError(*(Problem(cause, f"#{pull.number}" if pull.number else "") for cause in causes))
    intent = pull.intent(known) or "none"
    if as_json:
        print_json({"ok": True, "intent": intent})
    else:
        release = "no release" if intent == "none" else f"a {intent} release"
        say(f"Ready to merge; it asks for {release}.", style="green")


@app.command()
def notes(
    context: typer.Context,
    labels: options.Labels = None,
    version: options.ExactVersion = None,
    pre: options.Pre = None,
    github_name: options.GitHubName = None,
    as_json: Json = False,
) -> None:
    """Print the release notes, as Markdown."""
    repository = Repository(working_folder(context), github_name)
    decision = decide(repository, options.version_request(labels, version, pre), again=True)
    if not decision.tag:
        return reports.nothing(decision, as_json=as_json)
    with open_builder(repository, decision) as builder:
        text = builder.notes()
    if as_json:
        return reports.result(decision, notes=text)
    return say(text.rstrip())


@app.command()
def build(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the files go.")] = Path("dist"),
    labels: options.Labels = None,
    version: options.ExactVersion = None,
    pre: options.Pre = None,
    github_name: options.GitHubName = None,
    as_json: Json = False,
) -> None:
    """Build and check every package at the next version, from a copy of this commit."""
    folder = working_folder(context)
    repository = Repository(folder, github_name)
    if not (repository.settings.python or repository.settings.corpus):
        raise settings_error("needs a [python] or a [corpus] table, or there is nothing to build")
    decision = decide(repository, options.version_request(labels, version, pre), again=True)
    if not decision.tag:
        return reports.nothing(decision, as_json=as_json)
    with open_builder(repository, decision) as builder:
        bundle = builder.build()
        bundle.save(folder / out)
    if as_json:
        return reports.result(decision, files=[path.name for path in bundle.files])
    return say(f"Built and checked {bundle.version}: {len(bundle.files)} files in {out}.", style="green")


@app.command()
def publish(
    context: typer.Context,
    built: Annotated[Path | None, typer.Option("--from", metavar="DIR", help="Publish this build.")] = None,
    labels: options.Labels = None,
    version: options.ExactVersion = None,
    pre: options.Pre = None,
    github_name: options.GitHubName = None,
    index: options.Index = "",
    upload_url: options.UploadUrl = "",
    registry: options.Registry = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Build and show, and publish nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Build, tag, upload and create the GitHub release. After a failure, run it again."""
    folder = working_folder(context)
    repository = Repository(folder, github_name)
    publisher = Publisher(repository, index, upload_url, registry)
    request = options.version_request(labels, version, pre)
    bundle = None
    if built:
        bundle = _earlier_build(folder / built, repository, request)
        request = VersionRequest(version=bundle.version)
    # Without GitHub there is no release to show that a tag is finished, so the index must be asked.
    decision = decide(repository, request, again=bool(request.version) or not repository.github)
    if not decision.tag:
        return reports.nothing(decision, as_json=as_json)
    with ExitStack() as stack:
        bundle = bundle or stack.enter_context(open_builder(repository, decision)).build()
        steps = publisher.plan(bundle)
        if not dry_run:
            perform(steps)
    if not repository.github:
        warn(f"there is no forge, so no GitHub release is made, and {decision.tag.name} is yours to push")
    return reports.publication(decision, steps, bundle.notes, dry_run=dry_run, as_json=as_json)


def _pull_request(repository: Repository, number: int | None) -> PullRequest:
    if number is not None:
        if not repository.github:
            raise UsageError("--pull needs --repository OWNER/NAME or GITHUB_REPOSITORY")
        return repository.github.pull(number)
    if pull := actions.event_pull_request():
        return pull
    raise UsageError("outside a pull request's workflow, give --pull N, or --labels and --description FILE")


def _earlier_build(folder: Path, repository: Repository, request: VersionRequest) -> Bundle:
    bundle = Bundle.load(folder)
    if request not in (VersionRequest(), VersionRequest(version=bundle.version)):
        raise UsageError(
            f"--from gives the version, {bundle.version}; leave out --labels, --version and --pre"
        )
    if bundle.commit != repository.git.head:
        raise SkillkitError(
            Problem(f"was built from {bundle.commit[:12]}; check that commit out", str(folder))
        )
    return bundle

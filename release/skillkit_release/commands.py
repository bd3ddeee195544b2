"""The subcommands of `skillkit release`."""

from pathlib import Path
from typing import Annotated

import typer

from skillkit import Problem, SkillkitError, UsageError
from skillkit.cli import Json, print_json, progress, say, split_names, warn, working_folder
from skillkit_release import actions, options, reports
from skillkit_release.build import open_builder
from skillkit_release.bundle import Bundle
from skillkit_release.check import find_problems
from skillkit_release.decision import VersionRequest, decide, resume
from skillkit_release.description import read_templates
from skillkit_release.git import UNFINISHED
from skillkit_release.publishing import Publisher, Step
from skillkit_release.pulls import Label, PullRequest
from skillkit_release.reading import read_text
from skillkit_release.repository import Repository, Tag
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
    no_lint: options.NoLint = False,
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
        bundle = builder.build(lint=not no_lint)
        bundle.save(folder / out)
    if as_json:
        return reports.result(decision, files=[path.name for path in bundle.files])
    files = "1 file" if len(bundle.files) == 1 else f"{len(bundle.files)} files"
    return say(f"Built and checked {bundle.version}: {files} in {out}.", style="green")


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
    no_lint: options.NoLint = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Build and show, and publish nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Build, tag, upload, update the marketplace and create the release. After a failure, run it again."""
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
    with publisher:
        finished = _finish(repository, publisher, decision.unfinished, dry_run) if decision.unfinished else []
        if not decision.tag:
            return reports.publication(decision, finished, [], "", dry_run=dry_run, as_json=as_json)
        if not bundle:
            bundle = publisher.enter_context(open_builder(repository, decision)).build(lint=not no_lint)
        steps = publisher.plan(bundle)
        if not dry_run:
            publisher.perform(bundle, steps)
    if not repository.github:
        warn(f"there is no forge, so no GitHub release is made, and {decision.tag.name} is yours to push")
    return reports.publication(decision, finished, steps, bundle.notes, dry_run=dry_run, as_json=as_json)


def _finish(repository: Repository, publisher: Publisher, tag: Tag, dry_run: bool) -> list[Step]:
    """Build an earlier release again from its tag, and publish what is missing."""
    progress(f"finishing {tag.name}, which an earlier run left half published")
    try:
        with open_builder(repository, resume(repository, tag)) as builder:
            bundle = builder.build(lint=False)
            steps = publisher.plan(bundle)
            if not dry_run:
                publisher.perform(bundle, steps)
            return steps
    except SkillkitError as error:
        if repository.github:
            giving_up = f"create a GitHub release for {tag.name} yourself"
        else:
            giving_up = f"run `git update-ref -d {UNFINISHED}/{tag.name}`"
        raise SkillkitError(
            f"{tag.name} is half published, and must be finished before the next release",
            *error.problems,
            remedy=f"{error.remedy} To leave it as it is, {giving_up}.".strip(),
        ) from None


def _pull_request(repository: Repository, number: int | None) -> PullRequest:
    if number is None:
        if pull := actions.event_pull_request():
            return pull
        number = actions.queued_pull_request()
    if number is None:
        raise UsageError(
            "outside a pull request's workflow, give --pull N, or --labels and --description FILE"
        )
    if not repository.github:
        raise UsageError("--pull needs --repository OWNER/NAME or GITHUB_REPOSITORY")
    return repository.github.pull(number)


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

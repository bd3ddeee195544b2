"""A repository with two small distributions, a core and a plugin."""

BACKEND = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'


def pyproject(name, rest=""):
    readme = 'readme = { text = "A toy.", content-type = "text/markdown" }'
    wheel = f'[tool.hatch.build.targets.wheel]\npackages = ["{name.replace("-", "_")}"]\n'
    return f'{BACKEND}{wheel}[project]\nname = "{name}"\nversion = "0"\nrequires-python = ">=3"\n{readme}\n{rest}'


TOY = {
    "skillkit-release.toml": '[python]\nprojects = [".", "plugins/*"]\n',
    "pyproject.toml": pyproject(
        "toy", "[project.optional-dependencies]\nx = [\"Toy_X>=0; os_name != 'x'\"]\n"
    ),
    "toy/__init__.py": "",
    "plugins/x/pyproject.toml": pyproject("toy-x", 'dependencies = ["toy[x] @ file:///toy", "toys>=1"]\n'),
    "plugins/x/toy_x/__init__.py": "",
}


def files_of(name, version):
    return [f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.tar.gz"]

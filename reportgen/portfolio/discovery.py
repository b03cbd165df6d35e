"""Which configs a list of files and folders stands for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reportgen.common.errors import ConfigError
from reportgen.config.loading import load_config, read_chain
from reportgen.portfolio.job import BuildOptions, Job


def find_jobs(paths: list[Path], output: Path, options: BuildOptions) -> list[Job]:
    configs = {config.resolve(): config for path in paths for config in _configs_in(path)}
    for config in list(configs.values()):
        with suppress(ConfigError):  # its own job will report that
            for shared in list(read_chain(config))[1:]:
                if not _is_card(shared):
                    configs.pop(shared, None)
    if not configs:
        raise ConfigError(f"{paths[0].name} holds no .yaml or .yml config. Name a folder that does.")
    by_id: dict[str, Job] = {}
    for config in configs.values():
        job = Job.of(config, output, options)
        if (other := by_id.setdefault(job.id.casefold(), job)) is not job:
            first, second = ("/".join(each.config.parts[-3:]) for each in (other, job))
            raise ConfigError(
                f"{first} and {second} would share the history {job.id!r}. Give one its own `id`."
            )
    return list(by_id.values())


def _configs_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif not (path / "MLmodel").exists():  # an MLflow model has YAML files of its own
        for inner in sorted(path.iterdir()):
            is_folder = inner.is_dir() and not inner.is_symlink()
            if not inner.name.startswith(".") and (is_folder or inner.suffix.lower() in (".yaml", ".yml")):
                yield from _configs_in(inner)


def _is_card(file: Path) -> bool:
    """Whether a file that others extend is a whole config too, as a champion's is to its challenger."""
    try:
        load_config(file)
    except ConfigError:
        return False
    return True

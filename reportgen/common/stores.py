"""Object stores, through pyarrow. Credentials come from the environment, and reach no message."""

import os
import re
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatchcase
from glob import has_magic
from itertools import takewhile
from pathlib import Path

from reportgen.common.errors import ReportgenError
from reportgen.common.run_scope import once, scratch_folder

_SCHEMES = {"s3": "s3", "s3a": "s3", "gs": "gs", "gcs": "gs", "abfs": "abfs", "abfss": "abfss"}
_DOWNLOADS_AT_ONCE = 8


def is_address(text: object) -> bool:
    return isinstance(text, str) and re.match(r"[A-Za-z][\w+.-]+://", text) is not None


def checked_address(address: str) -> str:
    """The address in one spelling. Its faults do not quote it, since it may hold a secret.

    >>> checked_address("s3a://bucket/loans/")
    's3://bucket/loans'
    """
    written, _, rest = address.partition("://")
    scheme, bucket = _SCHEMES.get(written.lower()), rest.partition("/")[0]
    if scheme is None:
        raise ValueError(
            f"{written}:// addresses are not read. Download the file, or name it by s3://, gs:// or abfss://"
        )
    # Options could also send the operator's signed requests to a server that the config chooses.
    if ":" in bucket or ("@" in bucket and not scheme.startswith("abfs")) or re.search(r"\?[\w-]+=", rest):
        raise ValueError(
            "the address holds credentials, a port or options. Remove them, and set them in the "
            "environment, as in AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL"
        )
    if not re.fullmatch(r"[\w.@-]+", bucket):
        raise ValueError(f"the address names no bucket. Write it as {scheme}://bucket/name")
    return f"{scheme}://{rest.rstrip('/')}"


class Bucket:
    """The bucket of an address. Objects are named by their path inside it."""

    def __init__(self, address: str, key: str, fault: type[ReportgenError]) -> None:
        from pyarrow import fs

        scheme, _, rest = address.partition("://")
        name, self._key, self._fault = rest.partition("/")[0], key, fault
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        with self._guarded():
            if scheme == "s3" and endpoint:  # `from_uri` would ask Amazon for the bucket's region
                region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1"
                self._store, self._root = fs.S3FileSystem(endpoint_override=endpoint, region=region), name
            else:
                self._store, self._root = fs.FileSystem.from_uri(f"{scheme}://{name}")

    def is_folder(self, path: str) -> bool | None:
        """None if there is no such object or folder."""
        with self._guarded():
            kind = self._store.get_file_info(self._inside(path)).type.name
        return None if kind == "NotFound" else bool(kind == "Directory")

    def children(self, path: str) -> dict[str, bool]:
        """What a folder holds, and whether each is a folder."""
        from pyarrow import fs

        with self._guarded():
            found = self._store.get_file_info(fs.FileSelector(self._inside(path), allow_not_found=True))
        return {each.base_name: not each.is_file for each in found if each.base_name not in ("", ".", "..")}

    def download(self, targets: dict[str, Path]) -> None:
        def copy(path: str) -> None:
            targets[path].parent.mkdir(parents=True, exist_ok=True)
            with (
                self._store.open_input_stream(self._inside(path), compression=None) as stream,
                targets[path].open("wb") as file,
            ):
                shutil.copyfileobj(stream, file, 8 << 20)

        with self._guarded(), ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
            list(pool.map(copy, targets))

    def _inside(self, path: str) -> str:
        return f"{self._root.rstrip('/')}/{path}".rstrip("/")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A store's own text may quote a key or the endpoint, so only its code is kept."""
        try:
            yield
        except (OSError, ValueError, ImportError, NotImplementedError) as error:
            if isinstance(error, ImportError | NotImplementedError):
                problem = "this build of pyarrow lacks that store. Install pyarrow from PyPI or conda-forge"
            elif isinstance(error, OSError) and error.errno and "AWS" not in str(error):
                problem = f"{os.strerror(error.errno)}. Check the address, and the space in TMPDIR"
            else:
                code = re.search(r"AWS Error ([A-Z_]+)", str(error))
                problem = (
                    f"the request failed{f' with {code[1]}' if code else ''}. Check the bucket's name, and "
                    "the credentials, region and endpoint in the environment"
                )
            raise self._fault(f"The store that `{self._key}` names cannot be read: {problem}.") from None


def local_copy(address: str, key: str, fault: type[ReportgenError]) -> Path:
    """Download an object, a folder or what a glob matches. The path keeps any wildcards."""
    return once(address, lambda: _download(address, key, fault))


def _download(address: str, key: str, fault: type[ReportgenError]) -> Path:
    bucket, (name, *parts) = Bucket(address, key, fault), address.partition("://")[2].split("/")
    fixed = list(takewhile(lambda part: not has_magic(part), parts))
    name, pattern, is_folder = [name, *fixed][-1], parts[len(fixed) :], bucket.is_folder("/".join(fixed))
    if is_folder is None or {".", ".."} & {name, *pattern}:
        raise fault(f"`{key}` names {name}, which the store does not have. Check the address.")

    def targets(path: str, target: Path, is_folder: bool, rest: list[str]) -> Iterator[tuple[str, Path]]:
        if not is_folder:
            yield path, target
            return
        target.mkdir()
        rest = [] if rest[:1] == ["**"] else rest
        for child, holds_more in bucket.children(path).items():
            if not rest or fnmatchcase(child, rest[0]) or child.startswith(("_", ".")):
                yield from targets(f"{path}/{child}".lstrip("/"), target / child, holds_more, rest[1:])

    copy = scratch_folder() / name
    bucket.download(dict(targets("/".join(fixed), copy, is_folder, pattern)))
    return copy.joinpath(*pattern)

import pytest

from reportgen.data import storage
from reportgen.data.sources import staging, text


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def small_chunks(monkeypatch):
    """Makes a few thousand rows take the path of millions."""
    monkeypatch.setattr(text, "CHUNK_CHARACTERS", 4096)
    monkeypatch.setattr(staging, "CHUNK_CELLS", 64)
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", 1024)

import pytest

from reportgen.inputs.data import blocks, database, spool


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
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", 4096)
    monkeypatch.setattr(database, "CHUNK_CELLS", 64)
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 1024)

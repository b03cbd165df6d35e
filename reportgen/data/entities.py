"""Which rows belong together, such as the months of one customer."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.common.errors import DataError
from reportgen.core.dataset import Entities
from reportgen.data.cells import is_text
from reportgen.data.ordering import Hashes, text_hashes
from reportgen.data.row_names import id_chunks
from reportgen.data.values.raw import RawColumn, RawTable

MOST_IDENTIFIERS = 3  # each is one more column to read
_FEWEST_ENTITIES = 10  # with fewer values, a column is a category
_REPEATS = 1.1  # rows for each value
_ID_WORDS = {"id", "uid", "uuid", "guid", "key", "no", "nr", "num", "number", "ref"}
_AMOUNT_WORDS = {"loan", "account", "policy", "household"}  # alone, they also name a sum or a size
_ENTITY_WORDS = {"customer", "client", "cust", "patient", "user", "member", "person", "subject"}
_ENTITY_WORDS |= {"borrower", "obligor", "employee", "student", *_AMOUNT_WORDS}


def is_named_like_an_id(name: str) -> bool:
    """
    >>> [name for name in ("CustomerID", "policy_no", "patient", "userid", "paid", "loan amount", "house no")
    ...  if is_named_like_an_id(name)]
    ['CustomerID', 'policy_no', 'patient', 'userid']
    """
    words = _words(name)
    if len(words) == 1 and words[0].removesuffix("id") in _ENTITY_WORDS:
        return True
    return "id" in words or bool(_ID_WORDS.intersection(words) and _ENTITY_WORDS.intersection(words))


def may_be_an_amount(name: str) -> bool:
    """
    >>> [name for name in ("LOAN", "account", "loan_no", "loanid", "patient") if may_be_an_amount(name)]
    ['LOAN', 'account']
    """
    return _AMOUNT_WORDS.issuperset(_words(name))


def _words(name: str) -> list[str]:
    return [word.casefold() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def entity_hashes(column: RawColumn) -> Hashes:
    """Equal for equal ids, in any order of rows and any format."""
    chunks = id_chunks(column, "data.entity")
    return np.concatenate([text_hashes(text.to_numpy(zero_copy_only=False)) for text in chunks])


def repeating(raw: RawTable, positions: Iterable[int], order: NDArray[np.intp]) -> dict[str, Entities]:
    """Those of the columns in which values repeat, as codes for the rows of `order`."""
    found = {}
    for position in positions:
        try:
            column = raw.column(position)
        except DataError:  # nobody asked for this column, so its type must not stop the run
            continue
        cells = column.cells
        encoded = pc.dictionary_encode(cells).combine_chunks()
        codes = pc.fill_null(encoded.indices, -1).to_numpy()[order]
        blank = encoded.dictionary.index(pa.scalar("", cells.type)).as_py() if is_text(cells) else -1
        alone = np.isin(codes, [-1, blank])
        if _FEWEST_ENTITIES <= len(encoded.dictionary) <= np.count_nonzero(~alone) / _REPEATS:
            codes[alone] = len(encoded.dictionary) + np.arange(alone.sum())
            found[column.name] = codes
    return found

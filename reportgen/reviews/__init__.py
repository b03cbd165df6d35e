"""A reviewer's words beside a run: from review.yaml, held against the findings, to review.json."""

from reportgen.reviews.responses import review_files
from reportgen.reviews.starter import starter_file
from reportgen.reviews.stored import STORED, last_reviewed, parsed, stored_files
from reportgen.reviews.written import Written

__all__ = ["STORED", "Written", "last_reviewed", "parsed", "review_files", "starter_file", "stored_files"]

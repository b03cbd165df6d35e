"""Building many cards unattended, each in a process of its own."""

from reportgen.portfolio.discovery import find_jobs
from reportgen.portfolio.job import BuildOptions, Job, run_job
from reportgen.portfolio.running import build_portfolio

__all__ = ["BuildOptions", "Job", "build_portfolio", "find_jobs", "run_job"]

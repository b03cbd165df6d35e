"""pyproject.toml cannot both find packages and name the two that lie outside the source folder."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["reportgen*"]), "reportgen.configs", "reportgen.templates"])

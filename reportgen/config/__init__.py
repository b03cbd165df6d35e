"""The YAML config as typed models."""

from reportgen.config.analyses import DEFAULT_ROWS, FeatureConfig
from reportgen.config.checks import CheckConfig
from reportgen.config.groups import GroupConfig
from reportgen.config.model import ModelConfig
from reportgen.config.presentation import Declared, Theme
from reportgen.config.root import Config
from reportgen.config.sources import DataConfig, Source

__all__ = [
    "DEFAULT_ROWS",
    "CheckConfig",
    "Config",
    "DataConfig",
    "Declared",
    "FeatureConfig",
    "GroupConfig",
    "ModelConfig",
    "Source",
    "Theme",
]

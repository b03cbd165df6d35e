"""The YAML config as typed models."""

from reportgen.config.analyses import DEFAULT_ROWS, FeatureConfig, GroupConfig
from reportgen.config.checks import CheckConfig
from reportgen.config.presentation import Declared, Theme
from reportgen.config.root import Config
from reportgen.config.sources import DataConfig, ModelConfig, Source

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

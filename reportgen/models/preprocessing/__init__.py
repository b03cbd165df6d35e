"""Looking through Pipelines, wrappers and encoders, to learn what a model needs of each raw column."""

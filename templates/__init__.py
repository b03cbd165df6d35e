"""The pages' Jinja templates, with their style sheets and script."""

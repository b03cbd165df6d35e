"""The example configs. `reportgen demo` reads them from the installed package."""

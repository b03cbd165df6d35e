"""Figures. `plan` decides which exist and needs no matplotlib; `draw` paints them, in any process."""

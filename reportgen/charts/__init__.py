"""What all charts share: results in, PNG images out.

A `ChartSpec` holds a draw function and its values, and `draw` runs it in any process. The function picks
`scales`, sets up the Axes of its `Plot` with `frames`, and plots in data coordinates. `layout` fits the rest.

Listing a card's charts imports their draw functions, and must not import matplotlib. So only `style` and
`fonts` import it at the top.
"""

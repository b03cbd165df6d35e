"""What all charts share: results in, PNG images out.

A `ChartSpec` holds a draw function and its values, and `draw` runs it in any process. The function picks
`scales`, sets up its Axes with `frames`, plots in data coordinates, and ends with `layout.finish`.

Listing a card's charts imports their draw functions, and must not import matplotlib. So only `style` and
`fonts` import it at the top.
"""

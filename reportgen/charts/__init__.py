"""Figures: results in, PNG images out.

`plan` lists a card's figures as `FigureSpec`s, without matplotlib. `draw` hands one, in any process, to its
painter in `kinds`. A painter picks `scales`, sets up one of the `layouts`, and puts marks on a `Sheet`.

matplotlib draws the marks, measures the text and finds round ticks, but no figure has an Axes or a Legend.
With those and Text's own layout, even at fixed margins, the demo card's 40 figures take 1.75 s of CPU
instead of 0.9 s. So `axes` and `legend` draw these parts, in the millimetres that labels are fitted in.
"""

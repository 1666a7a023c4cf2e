"""From a storyboard to pixels, with Manim.

It is not called `render`, because importing it would then hide the function `gdviz.render`.
"""

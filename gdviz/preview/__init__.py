"""A local page on which a lesson or a recipe is seen and changed."""

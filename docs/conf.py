"""Sphinx's settings. `make docs` builds the site."""

import sdfcanvas

project = "sdfcanvas"
release = sdfcanvas.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

# The table of contents has a file of its own, so that the pages stay plain Markdown.
root_doc = "contents"
myst_heading_anchors = 3

default_role = "code"
autodoc_default_options = {"members": True}
autodoc_member_order = "groupwise"
autodoc_typehints = "none"
napoleon_custom_sections = [("Every dataset takes these arguments", "params_style")]
napoleon_use_rtype = False
# Quotes in docstrings are Python's, and get pasted into code.
smartquotes = False

html_theme = "furo"
html_title = f"sdfcanvas {release}"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_show_copyright = False
html_copy_source = False

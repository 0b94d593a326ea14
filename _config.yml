# Settings for Jupyter Book. `mlrefined book` reads any path here, such as a logo's, from chapters/.
title: Feature Selection, Refined
author: the authors of mlrefined-lib
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build]

execute:
  execute_notebooks: force
  exclude_patterns: ["*/exercises/*"]
  raise_on_error: true
  timeout: 600  # seconds for one cell

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  home_page_in_navbar: false  # the book's title above the contents leads there
  use_multitoc_numbering: false  # each chapter's title carries its number

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions: [sphinx-mathjax-offline, mlrefined_book.site.extension]
  recursive_update: true
  config:
    project: Feature Selection, Refined
    language: en_GB
    myst_heading_anchors: 3
    html_copy_source: false
    html_show_copyright: false
    html_use_index: false
    html_domain_indices: false
    toc_object_entries_show_parents: hide
    copybutton_exclude: ".linenos, .gp, .go"
    nb_merge_streams: true
    nb_code_prompt_show: Show the code that makes this
    nb_code_prompt_hide: Hide the code
    # A widget needs a kernel, so a page shows each figure's self-contained HTML in its place.
    nb_ipywidgets_js: {}
    nb_mime_priority_overrides:
      - ["*", application/vnd.jupyter.widget-view+json, null]
    html_theme_options:
      use_download_button: false  # each page links its own notebook, with no solutions in it
      use_fullscreen_button: false
      navigation_with_keys: false  # the arrow keys belong to the sliders
      footer_content_items: [extra-footer.html]
      extra_footer: "<em>Feature Selection, Refined</em> is free to read, copy and adapt under the MIT licence."
      pygments_light_style: github-light-high-contrast
      pygments_dark_style: github-dark-high-contrast

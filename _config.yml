title: Bayesian Methods in Code
author: the Bayesian Methods in Code authors
copyright: "2027"
exclude_patterns: [".*"]  # Or Sphinx walks all of .venv on every build.

execute:
  # Inline mode keeps the kernel alive while a page is read, so that its prose can quote results.
  execute_notebooks: inline
  eval_regex: "."
  timeout: 600
  stderr_output: error
  raise_on_error: true
  show_tb: true

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

html:
  favicon: book/_static/favicon.svg
  extra_footer: Text under CC BY 4.0, code under the MIT licence.

sphinx:
  recursive_update: true
  extra_extensions: [autograder.publish.extension]
  config:
    include_patterns: ["book/**"]
    html_static_path: [book/_static]
    html_css_files: [book.css, workbench.css, paper.css]
    html_context: {default_mode: auto}
    html_copy_source: false
    mathjax_path: mathjax/tex-svg.js
    mathjax3_config:  # Sphinx's name for it, whatever the version.
      loader: {paths: {fonts: "[mathjax]"}}  # Or it asks another host.
      output: {displayOverflow: linebreak}
      # A line breaks between two equations sooner than within one.
      tex: {macros: {qquad: '\mmlToken{mspace}[width="2em" linebreak="goodbreak"]{}'}}
      # Screen readers get MathML. Making speech instead needs a worker, which a file cannot start.
      options: {menuOptions: {settings: {enrich: false, assistiveMml: true}}}
    myst_heading_anchors: 3
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_theme_options:
      # Without this the menu button does nothing at phone width.
      navbar_persistent: []
      back_to_top_button: false
      use_download_button: false
      use_fullscreen_button: false

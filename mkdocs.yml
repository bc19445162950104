site_name: bagbench
site_dir: build/site
strict: true  # a warning, such as a broken link, fails the build
use_directory_urls: false  # so that the links also work when the site is opened from a folder
extra_css: [site.css]
hooks: [docs/generated_pages.py]
exclude_docs: "*.py\n__pycache__"

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # which would come from another site
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/package]  # `make docs` lays the source out there as it is when installed
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_"]

nav:
  - Start here: index.md
  - Tutorials:
      - tutorials/report.md
      - tutorials/gate.md
      - tutorials/rank.md
      - tutorials/logs.md
      - tutorials/slides.md
  - How-to guides:
      - how-to/one-dataset.md
      - how-to/leaderboard.md
      - how-to/report.md
      - how-to/gate.md
      - how-to/study.md
      - how-to/data.md
      - how-to/predict.md
      - how-to/upgrade.md
      - how-to/contribute.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/tables.md
      - reference/json.md
      - reference/study-file.md
      - reference/methods.md
      - reference/glossary.md
  - Explanation:
      - explanation/statistics.md
      - explanation/gate.md
      - explanation/error-rates.md
      - explanation/results.md
      - explanation/performance.md

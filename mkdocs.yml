site_name: colorhist
site_dir: build/site
strict: true
use_directory_urls: false
validation:
  anchors: warn
  omitted_files: warn
theme:
  name: readthedocs
  highlightjs: false
extra_css: [site.css]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_options:
              warnings: false
            filters: ["!^_", "^__(contains|getitem|iter|len)__$"]
            heading_level: 3
            inherited_members: true
            members_order: alphabetical
            merge_init_into_class: true
            show_if_no_docstring: true
            show_root_toc_entry: false
            show_source: false
nav:
  - Tutorial: README.md
  - Guides:
      - search.md
      - color-search.md
      - subjects.md
      - duplicates.md
      - regions.md
      - palettes.md
      - compare.md
      - serve.md
      - scale-out.md
      - cpp.md
      - evaluate.md
  - Reference:
      - api.md
      - cli.md
      - images.md
      - limits.md
      - benchmarks.md
      - index-format.md
  - How it works:
      - descriptor.md
      - methods.md
      - experiments.md
  - Contributing:
      - contributing.md
      - building.md
      - architecture.md

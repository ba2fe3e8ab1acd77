site_name: lemango
site_description: Fast, exact graph kernels and higher-order graph neural networks
theme:
  name: readthedocs
nav:
  - index.md
  - automatic.md
  - methods.md
  - data.md
  - files.md
  - evaluating.md
  - explanations.md
  - search.md
  - networks.md
  - recipes.md
  - scale.md
  - command-line.md
  - grakel.md
  - go-and-c.md
  - benchmarks.md
  - reproduction.md
  - api.md
  - format.md
  - architecture.md
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options:
              warn_unknown_params: false # base classes document their subclasses' parameters
              warn_missing_types: false
            heading_level: 3
            merge_init_into_class: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false

site_name: vsframe
theme: readthedocs
use_directory_urls: false
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - mkdocs-click
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            members_order: source
            show_bases: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
nav:
  - index.md
  - Tutorials: [learn-a-concept.md, noise.md, compare-biases.md, write-a-language.md]
  - Spaces: [version-spaces.md, queries.md]
  - Learners: [languages.md, trees.md, optimal-trees.md, scikit-learn.md]
  - Extending: [protocol.md, laws.md, architecture.md]
  - Reference: [commands.md, tables.md, pictures.md, api.md, performance.md]

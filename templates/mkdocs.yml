# The defaults. A site's own mkdocs.yml is laid over them.
theme:
  name: material
  font: false
  favicon: assets/icon.svg
  icon: {logo: material/check-decagram}
  features: [content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/weather-sunny, name: light}
markdown_extensions: [toc, tables, fenced_code, attr_list, admonition, def_list]
extra_css: [assets/site.css]
extra_javascript: [assets/numbers.js]
validation:
  nav: {omitted_files: ignore}
  links: {unrecognized_links: ignore}

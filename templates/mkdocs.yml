# The defaults. A site's own mkdocs.yml is laid over them.
theme:
  name: material
  font: false
  favicon: assets/icon.svg
  icon: {logo: material/check-decagram}
  palette: {scheme: default, primary: custom, accent: custom}
markdown_extensions: [toc, tables, fenced_code, attr_list, admonition, def_list]
extra_css: [assets/site.css]
validation:
  nav: {omitted_files: ignore}
  links: {unrecognized_links: ignore}

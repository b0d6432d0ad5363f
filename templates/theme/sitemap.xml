<?xml version="1.0" encoding="UTF-8"?>
{#- With no date of the build, so that two builds are the same. #}
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- for file in pages %}{% if file.page and file.page.canonical_url %}
  <url><loc>{{ file.page.canonical_url | e }}</loc></url>
{%- endif %}{% endfor %}
</urlset>

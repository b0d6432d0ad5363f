"""The tags that a page may hold, and the marks of its generated parts.

A mark is a tag, a `.class` or an `[attribute]`.
"""

INLINE = frozenset(
    ("a", "abbr", "b", "bdi", "cite", "del", "em", "i", "ins", "mark", "q", "s", "small", "span",
     "strong", "sub", "sup", "u", "wbr")
)  # fmt: skip
BLOCK = frozenset(
    ("address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "div",
     "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5",
     "h6", "header", "hgroup", "hr", "legend", "li", "main", "menu", "nav", "ol", "p", "pre",
     "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul")
)  # fmt: skip
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# What Markdown, an author's own HTML, the templates and the theme's buttons put in the content.
IN_CONTENT = BLOCK | INLINE | frozenset(
    ("audio", "big", "button", "code", "col", "colgroup", "dfn", "img", "input", "kbd", "label",
     "path", "picture", "rp", "rt", "ruby", "samp", "source", "strike", "svg", "time", "track",
     "tt", "var", "video")
)  # fmt: skip
FOR_AUTHORS = IN_CONTENT - {"form", "input", "svg"}
NOWHERE = ("base", "bdo", "embed", "iframe", "object", "plaintext", "textarea", "xmp")
# A browser does not show the HTML inside these.
CONCEALING = frozenset(
    ("audio", "canvas", "datalist", "dialog", "meter", "noembed", "noframes", "noscript",
     "progress", "rp", "script", "select", "style", "svg", "template", "title", "video")
)  # fmt: skip

SECTION = ".vm-page"  # our part of a page in an existing site
CONTENT = (".md-content", SECTION)
NUMBERS = ("[data-number]", "[data-value]", "[data-group]", ".vm-n")
COMPARED = (
    *NUMBERS, "[data-groups]", "[data-certificate]", ".vm-level", ".vm-data", ".vm-section",
    ".vm-hash", ".vm-credit", ".vm-counted", ".vm-aside", ".vm-signature", "[data-dated]",
    "[data-beats]", "[data-entries]", "[data-beacon]",
)  # fmt: skip
DRAWN = ("[data-chart]", "[data-diagram]", "[data-episode]")

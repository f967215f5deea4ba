"""Draws the `cluster` scenario as SVG: deckwatch in each language beside its peers."""

from html import escape

from .rounds import Results
from .scenarios.cluster import ROWS

# Each language's clients and their labels. The scale is linear, so the slowest peers set it.
GROUPS = {
    "Go": {"client-go-protobuf": "client-go, protobuf", "client-go": "client-go, JSON"},
    "Python": {"deckwatch": "deckwatch", "kubernetes": "official informer"},
    "Node": {"node": "deckwatch", "node-informer": "official informer"},
    "Kotlin": {"kotlin": "deckwatch", "fabric8": "fabric8"},
    "C#": {"csharp": "deckwatch", "csharp-by-hand": "HttpClient + JSON"},
}
# Each figure, and where its bars begin.
PANELS = {figure: 220 + 180 * place for place, figure in enumerate(ROWS)}
WIDTH, LONGEST_BAR, ROW, GAP, MARGIN = 950, 105, 21, 11, 18

# It has its own background, as a page's theme need not be the one that the browser reports.
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #24292f }
text.strong { font-weight: 600 }
.page { fill: #fff } .ours { fill: #0b6bcb } .peer { fill: #a5aeb8 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .page { fill: #0d1117 } .ours { fill: #58a6ff } .peer { fill: #636c76 }
}
"""


def draw(results: Results) -> str:
    groups = {
        language: [(label, results[name]) for name, label in labels.items() if name in results]
        for language, labels in GROUPS.items()
    }
    shown = [result for rows in groups.values() for _, result in rows]
    pods = max((result.pods for result in shown), default=0)
    title = f"Watching {pods:,} pods on a real API server, for each pod or event; shorter is better"
    parts = [_text(MARGIN, 28, title, strong=True)]
    parts += [_text(x, 56, ROWS[figure].heading, strong=True) for figure, x in PANELS.items()]
    y = 82
    for language, rows in groups.items():
        if not rows:
            continue
        parts.append(_text(MARGIN, y, language, strong=True))
        for label, result in rows:
            ours = label == "deckwatch"
            parts.append(_text(82, y, label, ours))
            for figure, x in PANELS.items():
                value = result.median(figure) or 0
                most = max(it.median(figure) or 0 for it in shown)
                length = max(LONGEST_BAR * value / most, 1) if most > 0 else 1
                parts.append(
                    f'<rect class="{"ours" if ours else "peer"}" x="{x}" y="{y - 11}" '
                    f'width="{length:.1f}" height="13"/>'
                )
                parts.append(_text(x + length + 6, y, ROWS[figure].show(value), ours))
            y += ROW
        y += GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" '
            f'viewBox="0 0 {WIDTH} {y}" role="img">',
            f"<title>{title}</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="page" width="{WIDTH}" height="{y}" rx="6"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _text(x: float, y: float, words: str, strong: bool = False) -> str:
    style = ' class="strong"' if strong else ""
    content = escape(words).encode("ascii", "xmlcharrefreplace").decode()
    return f'<text x="{x:.0f}" y="{y}"{style}>{content}</text>'

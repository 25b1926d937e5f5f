#let sheet(title, body) = {
  set document(title: title, date: none)
  set page(paper: "a4", margin: (x: 2.2cm, y: 2.1cm), numbering: "1")
  set text(font: ("New Computer Modern", "Libertinus Serif", "New Computer Modern Math"), size: 10.5pt, lang: "en")
  set par(leading: 0.6em, spacing: 0.8em)
  show heading: set block(above: 1.3em, below: 0.7em)
  show heading.where(level: 1): it => block(
    above: 3em, sticky: true, width: 100%, inset: (bottom: 0.5em), stroke: (bottom: 1pt), text(size: 15pt, it.body),
  )
  show heading.where(level: 2): it => block(
    above: 1.8em, sticky: true, width: 100%, inset: (top: 0.8em), stroke: (top: 0.4pt), text(size: 12.5pt, it.body),
  )
  show heading.where(level: 3): set text(size: 11.5pt)
  show heading.where(level: 4): set text(size: 10.5pt, style: "italic")
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  body
}

// Whatever is wider than the text is scaled down, never cut off.
#let fit(body, room: 14.6cm) = context {
  let width = measure(body).width
  if width > room { box(baseline: 40%, scale(room / width * 100%, reflow: true, box(width: width + 1pt, body))) } else { body }
}

#let words(body) = block(par(body))
#let aside(body) = block(text(size: 9pt, fill: luma(25%), body))

#let chain(lead, ..pieces) = block(
  inset: (left: if lead == none { 1.4em } else { 0pt }),
  spacing: if lead == none { 0.9em } else { 0.7em },
  par(hanging-indent: 1.6em, leading: 0.7em, lead + pieces.pos().map(piece => box(fit(piece))).join(h(0.28em, weak: true) + sym.zws)),
)

#let ruled(head, ..cells) = align(center, block(breakable: cells.pos().len() > 12 * head.len(), fit(room: 16.4cm, table(
  columns: head.len(), align: center + horizon, stroke: none, inset: (x: 7pt, y: 4pt),
  table.hline(stroke: 0.7pt), table.header(..head), table.hline(stroke: 0.4pt), ..cells, table.hline(stroke: 0.7pt),
))))

#let framed(body) = context block(
  width: 100%, stroke: 0.6pt, inset: 9pt, breakable: measure(body, width: 16cm).height > 9cm, body,
)

#let drawn(svg, caption) = {
  image(bytes(svg), format: "svg", alt: caption)
  block(width: 88%, above: 0.5em, text(size: 9pt, caption))
}

#let figures(..each) = block(breakable: false, spacing: 1.3em, grid(
  columns: (1fr,) * each.pos().len(), align: center + top, ..each,
))

#let room(question, marks, lines) = block(
  breakable: false, width: 100%, inset: (bottom: lines * 1.45em), stroke: (bottom: (thickness: 0.4pt, dash: "dotted")),
  grid(columns: (1fr, auto), gutter: 1em, question, text(size: 9pt, "[" + marks + "]")),
)

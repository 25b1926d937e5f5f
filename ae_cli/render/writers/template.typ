#let sheet(title, paper, body) = {
  set document(title: title, date: none)
  set page(paper: paper, margin: (x: 2cm, top: 1.6cm, bottom: 1.8cm), numbering: "1")
  set text(font: ("New Computer Modern", "Libertinus Serif", "New Computer Modern Math"), size: 10pt, lang: "en")
  set par(leading: 0.6em, spacing: 0.8em)
  show heading: set block(above: 1.3em, below: 0.7em)
  show heading.where(level: 1): it => block(
    above: 3em, sticky: true, width: 100%, inset: (bottom: 0.5em), stroke: (bottom: 1pt), text(size: 15pt, it.body),
  )
  show heading.where(level: 2): it => block(
    above: 1.4em, sticky: true, width: 100%, inset: (top: 0.8em), stroke: (top: 0.4pt), text(size: 12.5pt, it.body),
  )
  show heading.where(level: 3): set text(size: 11pt)
  show link: underline
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  body
}

// Whatever is wider than the text is scaled down, never cut off.
#let fit(body, room: 15cm) = context {
  let width = measure(body).width
  if width > room { box(baseline: 40%, scale(room / width * 100%, reflow: true, box(width: width + 1pt, body))) } else { body }
}

#let words(body) = block(par(body))
#let aside(body) = block(text(size: 9pt, fill: luma(25%), body))

#let chain(lead, ..pieces) = block(
  inset: (left: if lead == none { 1.4em } else { 0pt }),
  spacing: if lead == none { 0.8em } else { 0.7em },
  par(hanging-indent: 1.6em, leading: 0.7em, lead + pieces.pos().map(piece => box(fit(piece))).join(h(0.28em, weak: true) + sym.zws)),
)

#let ruled(head, ..cells) = align(center, block(breakable: cells.pos().len() > 12 * head.len(), fit(room: 16.8cm, table(
  columns: head.len(), align: center + horizon, stroke: none, inset: (x: 7pt, y: 4pt),
  table.hline(stroke: 0.7pt), table.header(..head), table.hline(stroke: 0.4pt), ..cells, table.hline(stroke: 0.7pt),
))))

#let framed(body) = context block(
  width: 100%, stroke: 0.6pt, inset: 9pt, breakable: measure(body, width: 16cm).height > 9cm, body,
)

#let boxed(body) = box(stroke: 0.6pt, inset: 3.5pt, body)

#let together(body) = context block(width: 100%, above: 1.3em, breakable: measure(body, width: 17cm).height > 22cm, body)

#let picture(name, description) = context {
  let size = measure(image(name))
  let ratio = calc.min(1, 14.5cm / size.width, 9cm / size.height)
  box(image(name, width: size.width * ratio, alt: description))
}

#let figures(..each) = block(breakable: false, spacing: 1.3em, width: 100%, layout(room => {
  let images = each.pos().map(((svg, caption)) => image.with(bytes(svg), format: "svg", alt: caption))
  let widths = images.map(drawn => measure(drawn()).width)
  let ratio = calc.min(0.7, (room.width - 12pt * widths.len()) / widths.sum())
  let drawings = images.zip(widths).map(((drawn, width)) => drawn(width: width * ratio))
  let captions = each.pos().map(((svg, caption)) => text(size: 8.5pt, caption))
  // One that leaves room has its caption beside it.
  if widths.len() == 1 and widths.sum() * ratio < 0.6 * room.width {
    grid(columns: (auto, 1fr), align: left + horizon, gutter: 16pt, ..drawings, ..captions)
  } else {
    let columns = widths.map(width => width / 1pt * 1fr)
    grid(columns: columns, align: center + top, row-gutter: 0.5em, column-gutter: 8pt, ..drawings, ..captions)
  }
}))

#let asked(question, marks) = grid(columns: (1fr, auto), gutter: 1em, question, text(size: 9pt, "[" + marks + "]"))

#let with-solution(question, marks, solution) = {
  block(sticky: true, above: 1.1em, below: 0.7em, width: 100%, asked(question, marks))
  solution
}

#let with-space(question, marks, lines) = block(
  breakable: false, width: 100%, inset: (bottom: lines * 1.55em), stroke: (bottom: (thickness: 0.4pt, dash: "dotted")),
  asked(question, marks),
)

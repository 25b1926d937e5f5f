"""Which documents to write, and their bytes."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ae_cli.documents.compose import Design, compose
from ae_cli.problem.solution import Solution
from ae_cli.render.document import Document
from ae_cli.support.errors import InputError, Place
from ae_cli.support.parallel import each_of
from ae_cli.support.progress import tracked
from ae_cli.support.saving import distinct_names, safe_name
from ae_cli.support.tables import as_csv

SUFFIXES = (".pdf", ".html", ".tex", ".md")

_TITLES = {"key": "Answer key", "answers": "Answers", "worksheet": "Worksheet"}


def refuse_unknown_format(output: Path) -> None:
    if output.suffix.lower() not in SUFFIXES:
        raise InputError(f"the output must end in {', '.join(SUFFIXES)}", Place(str(output)), hint="rename it")


def documents(solutions: Sequence[Solution], design: Design, output: Path, split: bool) -> dict[Path, bytes]:
    """Split, there is a document for each problem, or for each student where the problems are variants."""
    groups: dict[tuple[str, str], list[Solution]] = {}
    for solution in solutions:
        problem = solution.problem
        student = problem.variant.student.id if problem.variant else ""
        groups.setdefault((student or problem.path.stem, "" if student else str(problem.path)), []).append(solution)
    paths = split_paths(output, [name for name, _ in groups])
    jobs = dict(zip(paths, groups.values(), strict=True))
    jobs = jobs if split else {output: [solution for group in groups.values() for solution in group]}

    def written(path: Path) -> dict[Path, bytes]:
        ids = ", ".join(list(dict.fromkeys(solution.problem.id for solution in jobs[path]))[:6])
        return rendered(
            Document(f"{_TITLES[design.kind]}: {ids}", list(compose(jobs[path], design)), design.paper), path
        )

    contents = written_files(written, list(jobs))
    students = [(name, path) for (name, source), path in zip(groups, paths, strict=True) if not source]
    return contents | manifest(output, students) if split and students else contents


def written_files(write: Callable[[Path], dict[Path, bytes]], paths: list[Path]) -> dict[Path, bytes]:
    """Typst has threads and so cannot be forked, but it uses the cores by itself."""
    if paths and paths[0].suffix.lower() in (".pdf", ".tex"):
        found = [write(path) for path in tracked(paths, "documents")]
    else:
        found = each_of(write, paths, "documents")
    return {path: content for files in found for path, content in files.items()}


def split_paths(output: Path, names: list[str]) -> list[Path]:
    return [output.with_stem(f"{output.stem}-{name}") for name in distinct_names(names)]


def manifest(output: Path, files: Iterable[tuple[str, Path]]) -> dict[Path, bytes]:
    """Who gets which file, since an id may have had to be changed to make a file's name."""
    rows = [("student", "file"), *((student, path.name) for student, path in files)]
    return {output.with_name(f"{output.stem}-manifest.csv"): as_csv(rows)}


def rendered(document: Document, path: Path) -> dict[Path, bytes]:
    match path.suffix.lower():
        case ".pdf":
            from ae_cli.render.writers.pdf import to_pdf

            return {path: to_pdf(document)}
        case ".html":
            from ae_cli.render.writers.html import to_html

            return {path: to_html(document).encode()}
        case ".tex":
            from ae_cli.render.writers.latex import to_tex

            text, images = to_tex(document, f"{safe_name(path.stem).replace('@', '-')}-figures")
            return {path: text.encode()} | {path.parent / name: content for name, content in images.items()}
    from ae_cli.render.writers.markdown import MarkdownWriter

    writer = MarkdownWriter(f"{path.stem}-figures")
    text = writer.write(document)
    return {path: text.encode()} | {path.parent / name: content for name, content in writer.figures.items()}

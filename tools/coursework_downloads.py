"""The Sphinx extension that puts each student's folder, and nothing else, on the site."""

from pathlib import Path

from sphinx.application import Sphinx


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    sources = Path(app.srcdir, "coursework", "assignments")
    if error or app.builder.format != "html" or not sources.is_dir():
        return
    from coursework.authoring import handout, key, source

    folder = Path(app.outdir, "assignments")
    folder.mkdir(exist_ok=True)
    for old in folder.glob("*.zip"):
        old.unlink()
    for name in source.names(sources):
        assignment = source.read(name, sources)
        (folder / f"{name}.zip").write_bytes(handout.download(assignment, key.record(assignment)))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True, "parallel_write_safe": True}

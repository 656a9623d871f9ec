"""A hook for MkDocs. The manual links to files of the checkout, which the site must bring along."""

import os
import re
from pathlib import Path
from typing import Any

from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
_LINK = re.compile(r"\[([^\]]*)\]\((\.\./[^)#]*)(#[^)]*)?\)")


def _target(page: File, link: re.Match[str]) -> Path:
    return (DOCS / page.src_uri).parent.joinpath(link[2]).resolve()


def _copy_of(target: Path) -> str:
    """A browser shows a text file, but downloads others. MkDocs skips dot folders."""
    return f"source/{str(target.relative_to(ROOT)).lstrip('.')}.txt"


def on_files(files: Files, config: Any) -> Files:
    pages = files.documentation_pages()
    targets = {
        _target(page, link) for page in pages for link in _LINK.finditer(page.content_string)
    }
    for target in sorted(each for each in targets if not each.is_relative_to(DOCS)):
        if not target.exists():
            raise PluginError(f"the manual links to {target}, which does not exist")
        if target.is_file():
            files.append(File.generated(config, _copy_of(target), abs_src_path=str(target)))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    def on_the_site(link: re.Match[str]) -> str:
        if (target := _target(page.file, link)).is_relative_to(DOCS):
            return link[0]
        path = os.path.relpath(_copy_of(target), Path(page.file.src_uri).parent)
        return f"[{link[1]}]({path})" if target.is_file() else link[1]

    return _LINK.sub(on_the_site, markdown)

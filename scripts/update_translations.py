"""Extract the interface texts with Babel, update each .po catalog and compile it.

Prints the texts that lack a translation. Fill those in, in any editor, and run this again.
"""

import re
import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from wordscope.app.i18n import DOMAIN, LANGUAGES, LOCALE_DIRECTORY

_ROOT = Path(__file__).parents[1]
# The calls whose first argument is a template. Every error class of the engine is an `InputError`.
KEYWORDS = dict.fromkeys(
    ["tr", "Message"]
    + [
        name
        for path in _ROOT.glob("core/**/*.py")
        for name in re.findall(r"^class (\w+Error)\(", path.read_text("utf-8"), re.MULTILINE)
    ]
)
# The command line is not translated.
_SOURCES = [("app/cli/**.py", "ignore"), ("app/**.py", "python"), ("core/**.py", "python")]


def get_catalog_path(language: str) -> Path:
    return LOCALE_DIRECTORY / language / "LC_MESSAGES" / f"{DOMAIN}.po"


def extract_templates() -> set[str]:
    return {
        template
        for _, _, template, _, _ in extract_from_dir(_ROOT, _SOURCES, keywords=KEYWORDS)
        if isinstance(template, str) and template.strip()  # Babel takes " ".join(...) for a template.
    }


def read_catalog(language: str) -> Catalog:
    with get_catalog_path(language).open("rb") as file:
        return read_po(file, language)


def update_catalog(language: str, templates: set[str]) -> list[str]:
    """Make the catalog of `language` hold exactly `templates`, and return those that are untranslated."""
    catalog = read_catalog(language)
    for obsolete_id in [message.id for message in catalog if message.id and message.id not in templates]:
        del catalog[obsolete_id]
    for template in templates:
        catalog.add(template, "")
    for message in catalog:
        message.flags.clear()
    path = get_catalog_path(language)
    with path.open("wb") as file:
        write_po(file, catalog, width=0, sort_output=True)
    with path.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalog)
    return sorted(str(message.id) for message in catalog if not message.string)


def main() -> int:
    templates = extract_templates()
    exit_status = 0
    for language in LANGUAGES.keys() - {"en"}:
        for template in update_catalog(language, templates):
            print(f"{language} lacks: {template}")
            exit_status = 1
    return exit_status


if __name__ == "__main__":
    sys.exit(main())

"""The shape of the source: includes run one way, and the tarball misses no file."""
import re
import subprocess
import unittest
from pathlib import Path, PurePath
from typing import Iterator

from support import PROGRAM, SOURCE

UI_LAYERS = ["ui/kit", "ui/model", "ui/views", "ui"]
PARTS = ["core", "player", "cli", "studio"]  # of src/cli, the folders that shipdiff-update links
# The one exception to the order: core/base needs a little of the system too.
UPWARD_INCLUDES = {("src/core/base", f'"core/os/{name}.h"') for name in ("system", "threads")}


def layers() -> list[str]:
    """The folders of code, lowest first: the engine's as Makefile.am lists them."""
    engine = re.findall(r"^include (src/[\w/]+)/local\.am$", (SOURCE / "Makefile.am").read_text(), re.M)
    engine.remove("src/cli")
    return [*engine, *UI_LAYERS, "src/cli"]


def files(folders: str, suffixes: str) -> list[Path]:
    """Both arguments are lists of words. The paths start at the top of the source."""
    return sorted(path.relative_to(SOURCE) for folder in folders.split()
                  for path in (SOURCE / folder).rglob("*") if path.suffix in suffixes.split())


def includes() -> Iterator[tuple[Path, str]]:
    """Each file of code with each header that it includes, in its quotes or brackets."""
    for file in files("src ui", ".c .h"):
        for header in re.findall(r'^\s*#\s*include\s*([<"].*?[>"])',
                                 (SOURCE / file).read_text("utf-8"), re.M):
            yield file, header


def folder_of(header: str) -> str:
    folder = str(PurePath(header.strip('"')).parent)
    return folder if folder in UI_LAYERS else f"src/{folder}"


class LayersTest(unittest.TestCase):
    maxDiff = None

    def test_a_folder_includes_only_from_those_before_it(self) -> None:
        order = layers()
        wrong = [f"{file} includes {header}" for file, header in includes()
                 if header.startswith('"') and header != '"config.h"'
                 and (str(file.parent), header) not in UPWARD_INCLUDES
                 and folder_of(header) not in order[:order.index(str(file.parent)) + 1]]
        self.assertEqual(wrong, [])

    def test_the_order_is_core_then_player_then_studio(self) -> None:
        parts = [PurePath(folder).parts[1] for folder in layers() if folder.count("/") == 2]
        self.assertEqual(parts, sorted(parts, key=PARTS.index))

    def test_a_player_needs_none_of_the_studios_libraries(self) -> None:
        wrong = [f"{file} includes {header}" for file, header in includes()
                 if re.search(r"curses|jansson|divsufsort|\bstb", header)
                 and not str(file).startswith(("src/studio/", "ui/"))]
        self.assertEqual(wrong, [])

    def test_one_folder_knows_the_operating_system(self) -> None:
        wrong = [str(file) for file in files("src ui", ".c .h")
                 if file.parent != Path("src/core/os")
                 and re.search(r"\b(_WIN32|_WIN64|__MINGW\w+)\b|<windows\.h>",
                               (SOURCE / file).read_text("utf-8"))]
        self.assertEqual(wrong, [])

    def test_what_is_decoded_does_not_depend_on_the_c_library(self) -> None:
        """qsort orders ties as it likes, and the others follow the locale."""
        folders = "src/core/delta src/core/package src/core/expand src/core/split"
        wrong = [f"{file} uses {word}" for file in files(folders, ".c .h")
                 for word in re.findall(r"\bqsort|\bstrn?casecmp|\bstrcoll|<ctype\.h>",
                                        (SOURCE / file).read_text("utf-8"))]
        self.assertEqual(wrong, [])

    def test_a_scope_knows_all_that_the_library_holds(self) -> None:
        """The exceptions lie beneath the scope or outside it, or tell it of what they hold."""
        exceptions = {"holdings", "memory", "scope", "watch", "shipdiff", "xml_write"}
        calls = r"\b(?:malloc|calloc|realloc|strdup|free|pthread_mutex_lock|pthread_create)\("
        wrong = [f"{file} calls {call}"
                 for file in files("src/core src/player", ".c .h")
                 if file.stem not in exceptions and not file.stem.startswith("threads_")
                 for call in re.findall(calls, (SOURCE / file).read_text("utf-8"))]
        self.assertEqual(wrong, [])

    def test_no_name_of_ours_takes_the_place_of_a_librarys(self) -> None:
        """The linker allows that in silence, and then exports ours for the library to use."""
        def names(*arguments: str | Path) -> set[str]:
            listing = subprocess.run(["nm", "--defined-only", "--just-symbols", *arguments],
                                     capture_output=True, text=True, check=True)
            return set(re.findall(r"^[a-z]\w+", listing.stdout, re.M))

        ours = names("--extern-only", *PROGRAM.parent.glob("src/**/*.o"),
                     *PROGRAM.parent.glob("ui/**/*.o"))
        self.assertIn("plan_compare", ours)
        self.assertEqual(ours & names("--dynamic", PROGRAM) - {"main"}, set())

    def test_one_file_knows_curses(self) -> None:
        users = {str(file) for file, header in includes()
                 if re.search(r"curses|\bterm\.h", header)}
        self.assertEqual(users, {"ui/kit/terminal.c"})

    def test_no_patch_depends_on_the_current_reading_or_its_limits(self) -> None:
        coders = [*files("src/core/expand src/core/split src/core/patch src/player/install", ".c .h"),
                  *files("src/studio/encode", ".c .h")]
        parsers = [file for file in files("src/core/expand src/core/split src/core/package src/studio/encode",
                                          ".c .h")
                   if file.stem != "reading"]
        wrong = [f"{file} uses {word}"
                 for group, words in ((coders, r"current_reading"), (parsers, r"\bLIMIT_\w+"))
                 for file in group
                 for word in re.findall(words, (SOURCE / file).read_text("utf-8"))]
        self.assertEqual(wrong, [])

    def test_format_2_is_decoded_without_a_package_parser(self) -> None:
        """A folder includes only from those before it, so this covers indirect includes too."""
        order = layers()
        decoders = max(map(order.index, ("src/core/delta", "src/core/deflate", "src/core/expand")))
        parsers = min(map(order.index, ("src/core/package", "src/core/split")))
        self.assertLess(decoders, parsers)

    def test_every_file_is_listed_in_a_local_am(self) -> None:
        folders = "src ui tests bench man docs"
        listed = {word for file in files(folders, ".am")
                  for word in (SOURCE / file).read_text("utf-8").split()}
        # A program that is built from the C file of its name, and a folder that is listed whole.
        listed |= {f"{word}.c" for word in listed if word.startswith("tests/")}
        unlisted = [str(file) for file in files(folders, ".c .h .py .md .svg .1 .5")
                    if listed.isdisjoint(map(str, [file, *file.parents]))]
        self.assertEqual(unlisted, [])

"""What configure and scripts/setup say when packages are missing."""
import shutil
import subprocess
from pathlib import Path

from support import SOURCE, TIMEOUT_SECONDS, Executable, ProgramTest

SOME_PACKAGES = {"libncurses-dev", "libxml2-dev", "libcurl4-openssl-dev", "libstb-dev"}


class MissingTest(ProgramTest):
    def run_script(self, *command: str, **variables: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(command, cwd=self.dir, env={**self.env, **variables}, text=True,
                              capture_output=True, check=False, timeout=TIMEOUT_SECONDS)

    def configure(self, lacking: str) -> "subprocess.CompletedProcess[str]":
        """Configures links to the source, with no module that matches the shell pattern."""
        for name in "configure", "config.h.in", "Makefile.in", "build-aux", "src":
            (self.dir / name).symlink_to(SOURCE / name)
        finder = f'#!/bin/sh\ncase "$*" in --atleast-pkgconfig*) ;; {lacking}) exit 1 ;; esac\n'
        self.tree(".", {"pkg-config": Executable(finder.encode())})
        return self.run_script("./configure", "--disable-dependency-tracking",
                               PKG_CONFIG=str(self.dir / "pkg-config"))

    def test_configure_and_setup_name_the_same_libraries_all_at_once(self) -> None:
        configure = self.configure(lacking="*")
        self.assertEqual(configure.returncode, 1, configure.stderr)
        named = set(configure.stderr.partition("apt-get install")[2].split())
        self.assertLess(SOME_PACKAGES, named)

        # With no apt-get on this path, setup only lists them.
        tools = self.tree("tools", {})
        for tool in "dirname", "sed":
            (tools / tool).symlink_to(Path(str(shutil.which(tool))))
        setup = self.run_script(str(SOURCE / "scripts/setup"), "build", PATH=str(tools))
        self.assertEqual(setup.returncode, 2, setup.stderr)
        listed = setup.stderr.partition("packages:")[2].split()
        self.assertEqual({package for package in listed if package.endswith("-dev")}, named)

    def test_cmocka_can_be_installed_after_configure(self) -> None:
        configure = self.configure(lacking="*cmocka*")
        self.assertEqual(configure.returncode, 0, configure.stderr)
        self.assertIn("apt-get install libcmocka-dev\n", configure.stdout)
        self.assertIn("CMOCKA_LIBS = -lcmocka\n", (self.dir / "Makefile").read_text())

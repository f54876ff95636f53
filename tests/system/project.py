"""A small C project, for the tests of whole builds."""

import os
import shutil
from hashlib import sha256

from harness import Test, run

MAKEFILE = """
CC = clang
CFLAGS = -O2 -g
OBJECTS = $(patsubst %.c,%.o,$(sort $(wildcard *.c)))
program: $(OBJECTS)
\t$(CC) $(CFLAGS) $(LDFLAGS) $(OBJECTS) -o $@
%.o: %.c
\t$(CC) $(CFLAGS) -MMD -c $< -o $@
-include $(wildcard *.d)
"""
CMAKE = """
cmake_minimum_required(VERSION 3.25)
project(small C)
include(CheckCSourceCompiles)
check_c_source_compiles("this is no C" COMPILES)
file(GLOB sources *.c)
add_executable(program ${sources})
"""


def storing(name):
    """The Ambush plugin goes wrong in functions of certain names."""
    return f"volatile int {name}_sink;\nvoid {name}(void) {{ {name}_sink = 5; }}\n"


class Project(Test):
    def setUp(self):
        super().setUp()
        self.tree = self.folder / "my tree"
        self.tree.mkdir()
        self.env = {**os.environ, "XDG_DATA_HOME": str(self.folder / "data"),
                    "XDG_CACHE_HOME": str(self.folder / "cache"),
                    "CCACHE_DIR": str(self.folder / "ccache")}
        self.add("Makefile", MAKEFILE)
        self.add("CMakeLists.txt", CMAKE)
        self.add("main.c", "int main(void) { return 0; }\n")

    def add(self, name, text):
        (self.tree / name).write_text(text)

    def add_files(self, count):
        for number in range(count):
            self.add(f"f{number:02}.c", f"int f{number}(int *p, int n) {{\n"
                     f"  int sum = {number};\n  while (n--) sum += p[n];\n  return sum;\n}}\n")

    def passblame(self, *words, **options):
        return super().passblame(*words, **{"cwd": self.tree, "env": self.env, **options})

    def shell(self, *command, **options):
        return run(*command, **{"cwd": self.tree, "env": self.env, **options})

    def contents(self):
        return {str(path.relative_to(self.tree)): sha256(path.read_bytes()).hexdigest()
                for path in self.tree.rglob("*") if path.is_file() and not path.is_symlink()}

    def plain(self, *command):
        """What the command prints and leaves. The tree is then as it was."""
        saved = shutil.copytree(self.tree, self.folder / "saved", symlinks=True)
        result, files = self.shell(*command), self.contents()
        shutil.rmtree(self.tree)
        saved.rename(self.tree)
        return result, files

"""Compiles every Cython module of the package; the rest of the build is in pyproject.toml."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}


class BuildWithCompilerCheck(build_ext):
    def run(self):
        compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))[0]
        if shutil.which(compiler) is None:
            raise SystemExit(
                f"svm needs a C compiler to build, and '{compiler}' was not found. Install one "
                "(Debian or Ubuntu: apt install build-essential python3-dev; macOS: "
                "xcode-select --install), or name yours in CC."
            )
        super().run()


def extension(source):
    headers = [*Path("svmcli/simd").glob("*.h"), *source.parent.glob("*.h")]
    return Extension(
        ".".join(source.with_suffix("").parts),
        [str(source)],
        include_dirs=["svmcli/simd", str(source.parent)],
        depends=sorted(map(str, headers)),
        extra_compile_args=["-O3", "-g0"],
    )


if __name__ == "__main__":
    extensions = [extension(source) for source in sorted(Path("svmcli").rglob("*.pyx"))]
    setup(
        ext_modules=cythonize(extensions, compiler_directives=DIRECTIVES, build_dir="build"),
        cmdclass={"build_ext": BuildWithCompilerCheck},
    )

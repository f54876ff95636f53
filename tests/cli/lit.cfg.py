import os
import shutil

import lit.formats

config.name = "passblame"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test"]
config.test_exec_root = lit_config.params["scratch"]
config.environment["PATH"] = os.environ["PATH"]

tests = os.path.dirname(os.path.dirname(__file__))
config.substitutions += [
    # Each test starts in an empty folder, which also holds its database.
    ("%begin", "rm -rf %t && mkdir %t && cd %t && export XDG_DATA_HOME=%t"),
    # `%exits N COMMAND` insists on the status, and joins the two streams.
    ("%exits", """bash -c '"$@" 2>&1; test $? = $0'"""),
    ("%bug", "%cases/verify/instcombine-fpmath-select-late-in-o2/input.ll"),
    ("%cases", f"{tests}/cases"),
    ("%victims", f"{tests}/inputs/victims.ll"),
]
if shutil.which("passblame-worker-19"):
    config.available_features.add("llvm-19")

"""Adds _dicts.py to the Python source that jsii-pacmak wrote to the given folder. pacmak has no hook for that."""

import shutil
import sys
from pathlib import Path

PACKAGE = "cdk8s_actions_runners"
# This call hides a module's private classes, so ours has to come first.
PUBLISH = "\npublication.publish()\n"
ACCEPT = f"\nfrom {PACKAGE}._dicts import accept_dicts\naccept_dicts(globals())\n"

root = Path(sys.argv[1], "src", PACKAGE)
shutil.copy(Path(__file__).with_name("_dicts.py"), root)
for file in [root / "__init__.py", root / "k8s" / "__init__.py"]:
    source = file.read_text("utf-8")
    if PUBLISH not in source:
        sys.exit(f"{file} does not call publication.publish()")
    file.write_text(source.replace(PUBLISH, ACCEPT + PUBLISH, 1), "utf-8")

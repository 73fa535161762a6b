"""What both of the bundle's programs run. Each knows which it is by its own name."""

import multiprocessing
import os
import sys
import warnings
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()
    # joblib's workers need a Python of their own, which a bundle does not have.
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    warnings.filterwarnings("ignore", "joblib backend")
    # Or music21 would advise the user to install it, which cannot be done and is not needed.
    sys.modules["matplotlib"] = module_from_spec(ModuleSpec("matplotlib", None))
    if Path(sys.executable).stem == "mvs":
        from mvs_studio.cli import main
    else:
        from mvs_studio.app import main
    sys.exit(main())

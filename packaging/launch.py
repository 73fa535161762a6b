"""What both of the bundle's programs run. Each knows which it is by its own name."""

import multiprocessing
import os
import sys
import warnings
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()
    # joblib's workers need a Python of their own, which a bundle does not have.
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    warnings.filterwarnings("ignore", "joblib backend")
    if Path(sys.executable).stem == "mvs":
        from mvs_studio.cli import main
    else:
        from mvs_studio.app import main
    sys.exit(main())

"""Doing work in a copy of this process, so that nothing that it imports, seeds or caches reaches a job."""

import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import TypeVar

from cfgkit.errors import CfgkitError

Result = TypeVar("Result")


def in_a_copy(work: Callable[[], Result]) -> Result:
    if sys.platform != "linux":  # where system libraries do not survive a fork, or there is none
        return work()
    reading, writing = os.pipe()
    sys.stdout.flush()
    sys.stderr.flush()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about threads, of which the work uses none
        child = os.fork()
    if not child:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what an import prints, the job will print again
            with open(writing, "wb") as stream:
                pickle.dump(work(), stream)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as stream:
        try:
            result: Result = pickle.load(stream)
        except EOFError:
            raise CfgkitError("the check ended before it was done", "see whether an import crashes") from None
        finally:
            os.waitpid(child, 0)
    return result

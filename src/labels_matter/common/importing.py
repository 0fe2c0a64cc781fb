"""Loading the large libraries quickly.

Looking through their objects for garbage, as they load and at exit, takes a short job a fifth of
its time.
"""

import gc


def pause_garbage_collection() -> None:
    gc.disable()


def resume_garbage_collection() -> None:
    """It passes over every object that exists by now."""
    gc.freeze()
    gc.enable()

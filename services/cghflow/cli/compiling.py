"""Telling the user why the first run is slow."""

import sys

lazy from numba.core import event


def announce_compiling() -> None:
    """Says so once, if numba has to compile anything."""

    class Announcer(event.Listener):
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                print("Compiling the numeric kernels; later runs skip this.", file=sys.stderr)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())

"""Importing this loads the English language data."""

import gc
from concurrent.futures import Future

from dewdrop.analysis import languages, models, wordnet

models.pipeline("en")
wordnet.wordnet().lemma("mills")
languages.detect("The mill stands by the river.")
languages.zipf("mill")
# Otherwise each fork's collector walks all of it, and so copies it.
gc.freeze()


class InProcess:
    """Stands in for workers, so that the tests load each model once."""

    size = 1

    def submit(self, function, *args, timeout=None):
        future = Future()
        try:
            future.set_result(function(*args))
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self):
        pass

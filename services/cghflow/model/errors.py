"""The one error that is the user's to mend. Any other exception is a fault, and is retried."""


class InputError(ValueError):
    """Bad input or parameters: final, never retried.

    The message names the file, the place and the remedy.
    """

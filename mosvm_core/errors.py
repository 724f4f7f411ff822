"""The errors that users see. Each message is plain text that names the cause and the way out."""


class MosvmError(Exception):
    """Shown as a message, never as a traceback."""


class InputError(MosvmError, ValueError):
    """The data or a setting cannot be used."""


class DataMissing(InputError):
    """A study's files are not where it left them."""


class NotApplicable(InputError):
    """A method does not suit this data."""


class Cancelled(BaseException):
    """Raised by a progress callback to stop work. Like KeyboardInterrupt, it passes `except Exception`."""

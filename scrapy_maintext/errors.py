"""What can be wrong with a user's input. Each is a ValueError that names the cause."""


class MainTextError(ValueError):
    """The base of every error that this package raises on purpose."""


class OptionError(MainTextError):
    """An option or setting has an unknown name or a bad value."""


class NotHtmlError(MainTextError):
    """The input is not an HTML page."""


class LimitError(MainTextError):
    """The page is past a limit."""

    @classmethod
    def past(cls, option: str, limit: float, unit: str) -> "LimitError":
        return cls(f"the page is past the limit of {limit:,} {unit} (MAINTEXT_{option.upper()})")

from dataclasses import dataclass, field


@dataclass
class ArticleItem:
    """The spider sets the URL. MAINTEXT_FIELDS fills the rest."""

    url: str
    kind: str | None = None
    headline: str | None = None
    authors: list[str] = field(default_factory=list)
    published: str | None = None
    language: str | None = None
    confidence: float = 0.0
    text: str = ""
    markdown: str = ""
    posts: list[dict[str, str | None]] = field(default_factory=list)
    comments: list[dict[str, str | None]] = field(default_factory=list)

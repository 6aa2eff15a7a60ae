"""What we rely on in other libraries, though they do not promise it."""

from py3langid.langid import MODEL_FILE, LanguageIdentifier
from samples import TEXT, URL
from scrapy.http import HtmlResponse
from scrapy.settings import Settings

from scrapy_maintext.commands.process import private_settings
from scrapy_maintext.read import labels_of
from scrapy_maintext.text.detector import detect


def test_a_response_tells_an_encoding_that_was_given_from_one_that_scrapy_guessed():
    headers = {"Content-Type": "text/html; charset=gbk"}
    given, guessed = (HtmlResponse(URL, headers=headers, body=b"<p>", **more) for more in ({"encoding": "utf-8"}, {}))
    assert guessed.text == "<p>"
    assert (labels_of(given), labels_of(guessed)) == (("utf-8", "gbk"), ("gbk",))


def test_a_command_loads_the_telnet_console_only_on_request():
    def is_loaded(settings):
        return "scrapy.extensions.telnet.TelnetConsole" in private_settings(settings, "spider")["EXTENSIONS_BASE"]

    asking = Settings()
    asking.set("TELNETCONSOLE_ENABLED", True, "cmdline")
    assert (is_loaded(Settings()), is_loaded(asking)) == (False, True)


def test_our_shorter_sum_detects_what_py3langid_does():
    library = LanguageIdentifier.from_pickled_model(MODEL_FILE)
    texts = TEXT, "Die Fähre legt alle zwei Stunden ab.", "Паром ходит каждые два часа.", "港で朝市が開かれた。", "ok"
    assert [detect(text) for text in texts] == [library.classify(text)[0] for text in texts]

import pytest

from askbot.reading import as_shown


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("please stop :pray:", "please stop 🙏"),
        (":+1::skin-tone-3:", "👍"),
        (":star::star:", "⭐⭐"),
        ("~20 min~ 35 min", "35 min"),
        ("~~yes~~ no", "no"),
        ("<del>Tuesday</del> Friday", "Friday"),
        ("yes\n\nSent from my iPhone", "yes"),
        ("yes *Sent using* @Zapier", "yes"),
    ],
)
def test_a_message_is_read_as_its_platform_shows_it(typed, shown):
    assert as_shown(typed) == shown


@pytest.mark.parametrize(
    "text",
    [
        "~20 min, maybe ~30",
        "~10-~15 min",
        "copy ~/a to ~/b",
        "run `echo :smile: ~a~`",
        "```\n  x = a[:b:]\n  ~~gone~~\n```",
        "https://example.com/~ann~/:cat:",
        "use Input::key::down at 10:100:5",
        "nice :party-parrot:",
    ],
)
def test_code_links_and_rough_amounts_are_left_alone(text):
    assert as_shown(text) == text

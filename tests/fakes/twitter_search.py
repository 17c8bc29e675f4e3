"""X's search syntax: words, phrases, `-`, `OR` and brackets. A space binds tighter than `OR`."""

import re


def matches(query, text):
    tokens = re.findall(r'"[^"]*"|[()]|-|[^\s()]+', query)[::-1]

    def either():
        results = [both()]
        while tokens and tokens[-1] == "OR":
            tokens.pop()
            results.append(both())
        return any(results)

    def both():
        results = [one()]
        while tokens and tokens[-1] not in ("OR", ")"):
            results.append(one())
        return all(results)

    def one():
        token = tokens.pop()
        if token == "-":
            return not one()
        if token == "(":
            result = either()
            assert tokens.pop() == ")"
            return result
        if token == "is:retweet":
            return text.startswith("RT @")
        assert token[0] == '"' or ":" not in token, f"unexpected operator {token}"
        words = re.escape(token.strip('"'))
        return bool(re.search(rf"(?<!\w){words}(?!\w)", text, re.IGNORECASE))

    result = either()
    assert not tokens, f"unbalanced query {query}"
    return result

"""All that puts the parts together.

`bot` is the way in, `wiring` builds its loop, and `live`, `simulated` or `worker` wakes it.
`trials` and `admin` serve the commands that use a bot or its ledger. The rest work on files alone.
"""

"""Records, protocols and errors: all that the parts of askbot, and plugins, agree on.

Import from the modules, such as `askbot.contracts.adapter`; each loads only what it needs.
"""

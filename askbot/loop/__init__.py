"""One loop, for campaigns, requests, simulation and replay alike.

    monitor -> recommend -> ask -> collect -> synthesize
                  ^                              |
                  +------- still unsure ---------+

Those five modules are the steps. Every message leaves through `outbox`, past the `gate`.
Runners call only `steps.due` and `steps.do`.
"""

"""One loop, for campaigns, requests, simulation and replay alike.

    monitor -> recommend -> ask -> collect -> synthesize
                  ^                              |
                  +------- still unsure ---------+

Those five folders are the steps. `inquiry` holds the states that they move an inquiry through,
and `privacy` what people have chosen. Runners call only `jobs`; docs/architecture.md is the map.
"""

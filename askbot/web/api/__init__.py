"""The HTTP API for programs and agents: a thin shell on the desk. `routes` lists the calls."""

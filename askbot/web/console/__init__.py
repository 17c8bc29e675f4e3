"""The operator's console in the browser. `server.serve` runs it; pages act through the desk."""
